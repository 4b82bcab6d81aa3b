package dev.podpool.request.streams;

import dev.podpool.door.View;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StoredRequest;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Once after each start, makes the compacted topics agree with the store. They are committed together, so they differ only
 * if a disk has lost the end of one log. Readers would then see a request that never ends, or an old config, for good.
 * What the clusters hold is for the launcher to check.
 */
final class TopicRepair {
    private static final Logger LOG = LoggerFactory.getLogger(TopicRepair.class);

    /** @param stored null if the store has no such request */
    private record Difference(String key, @Nullable SpecificRecord stored) {}

    private final Store store;
    private final Outbox outbox;
    private final Supplier<CompletableFuture<View>> currentView;
    private CompletableFuture<View> view;
    private @Nullable Set<Difference> suspects;
    private boolean done;

    /** @param currentView gives what the topics held when it was called, or fails if that cannot be known yet */
    TopicRepair(Store store, Outbox outbox, Supplier<CompletableFuture<View>> currentView) {
        this.store = store;
        this.outbox = outbox;
        this.currentView = currentView;
        view = currentView.get();
    }

    boolean isDone() {
        return done;
    }

    /** Goes on as far as it can without waiting. The view lags, so only a difference that is seen twice is mended. */
    void step() {
        if (done || !view.isDone()) {
            return;
        }
        if (!view.isCompletedExceptionally()) {
            Set<Difference> found = differences(view.join());
            if (suspects != null) {
                found.retainAll(suspects);
                found.forEach(this::mend);
            }
            done = suspects != null || found.isEmpty();
            suspects = done ? null : found;
        }
        if (!done) {
            view = currentView.get();
        }
    }

    private Set<Difference> differences(View published) {
        Set<Difference> found = new HashSet<>();
        Set<String> unmatched =
                published.requests().stream().map(RequestStatus::getId).collect(Collectors.toSet());
        store.forEachLive(record -> {
            if (record instanceof StoredRequest request) {
                RequestStatus status = request.getStatus();
                boolean listed = unmatched.remove(status.getId());
                if (!listed
                        || published
                                .request(status.getId())
                                .filter(other -> other.getRevision() == status.getRevision())
                                .isEmpty()) {
                    found.add(new Difference(status.getId(), status));
                }
            } else if (record instanceof Node node) {
                // The allocator itself sends each launching node again at a start, with the pod's spec.
                if (node.getState() != NodeState.LAUNCHING
                        && published
                                .node(node.getId())
                                .filter(other -> other.getState() == node.getState())
                                .isEmpty()) {
                    found.add(new Difference(node.getId(), node));
                }
            } else if (record instanceof ConfigInForce config
                    && !published.config().equals(Optional.of(config))) {
                found.add(new Difference("config", config));
            }
        });
        unmatched.forEach(id -> found.add(new Difference(
                id, store.finishedRequest(id).map(StoredRequest::getStatus).orElse(null))));
        return found;
    }

    private void mend(Difference difference) {
        SpecificRecord stored = difference.stored();
        Topic topic = stored instanceof Node
                ? Topic.NODES
                : stored instanceof ConfigInForce ? Topic.CONFIG : Topic.REQUEST_STATUS;
        LOG.atWarn()
                .addKeyValue("key", difference.key())
                .log("Mending the {} topic, since Kafka has lost writes", topic.suffix());
        outbox.send(topic, difference.key(), stored == null ? null : Events.encode(stored));
    }
}
