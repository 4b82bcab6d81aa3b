package dev.podpool.client;

import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Requests nodes over Kafka. It is thread-safe; make one and share it.
 *
 * <pre>{@code
 * try (var podpool = new PodpoolClient(Kafka.at("localhost:9092"))) {
 *     RequestStatus status = podpool.request(PodpoolClient.nodes("fedora").build()).join();
 *     // ... use status.getNodes() ...
 *     podpool.release(status.getId()).join();
 * }
 * }</pre>
 *
 * <p>Futures complete on the client's own threads, which must not be blocked. They fail with a {@link
 * RefusedException} if the allocator refuses, and as {@link Commands#send} does if it does not answer.
 */
public final class PodpoolClient implements AutoCloseable {
    private record Waiter(CompletableFuture<RequestStatus> outcome) {}

    private final Map<String, List<Waiter>> outcomes = new ConcurrentHashMap<>();
    private final Commands commands;

    public PodpoolClient(Kafka kafka) {
        commands = new Commands(kafka, this::onStatus, List.of(), List.of(Topic.REQUEST_STATUS));
    }

    /** Starts a request for one node of each label, with a fresh id. */
    public static NodesRequested.Builder nodes(String... labels) {
        return NodesRequested.newBuilder().setId(UUID.randomUUID().toString()).setLabels(List.of(labels));
    }

    /** Sends a request and completes with its outcome: fulfilled, failed or cancelled. */
    public CompletableFuture<RequestStatus> request(NodesRequested request) {
        return outcomeAfter(request);
    }

    /** Completes with the outcome of a request that was sent earlier, by anyone. */
    public CompletableFuture<RequestStatus> await(String requestId) {
        return outcomeAfter(new StatusAsked(requestId));
    }

    /** Cancels a request, or gives back its nodes. */
    public CompletableFuture<RequestStatus> release(String requestId) {
        return statusAfter(new RequestReleased(requestId, null, null));
    }

    public CompletableFuture<RequestStatus> renew(String requestId) {
        return statusAfter(new LeaseRenewed(requestId, null, null));
    }

    public CompletableFuture<RequestStatus> revise(PriorityRevised revision) {
        return statusAfter(revision);
    }

    /** Completes with the request's status now and, if it waits, its place in line. */
    public CompletableFuture<Reply> explain(String requestId) {
        return send(new StatusAsked(requestId));
    }

    public CompletableFuture<Reply> hold(NodeHeld hold) {
        return send(hold);
    }

    public CompletableFuture<Reply> deleteNode(String nodeId) {
        return send(new NodeDeletionRequested(nodeId, null, null));
    }

    private CompletableFuture<Reply> send(SpecificRecord command) {
        return commands.send(command).thenApply(RefusedException::unlessDone);
    }

    private CompletableFuture<RequestStatus> statusAfter(SpecificRecord command) {
        return send(command).thenApply(reply -> Objects.requireNonNull(reply.getStatus()));
    }

    private CompletableFuture<RequestStatus> outcomeAfter(SpecificRecord command) {
        // Listening starts before the command goes out, so the outcome is in the reply or still to come.
        String id = Commands.keyOf(command);
        var waiter = new Waiter(new CompletableFuture<>());
        outcomes.merge(id, List.of(waiter), (others, mine) -> Stream.concat(others.stream(), mine.stream())
                .toList());
        return statusAfter(command)
                .thenCompose(status -> RequestStates.isPending(status.getState())
                        ? waiter.outcome()
                        : CompletableFuture.completedFuture(status))
                .whenComplete((status, failure) -> outcomes.computeIfPresent(id, (key, all) -> {
                    var others = new ArrayList<>(all);
                    others.remove(waiter);
                    return others.isEmpty() ? null : others;
                }));
    }

    private void onStatus(Topic topic, String id, @Nullable SpecificRecord event) {
        if (event instanceof RequestStatus status && !RequestStates.isPending(status.getState())) {
            outcomes.getOrDefault(id, List.of())
                    .forEach(waiter -> waiter.outcome().complete(status));
        }
    }

    @Override
    public void close() {
        commands.close();

        outcomes.values().stream().flatMap(List::stream).forEach(waiter -> waiter.outcome()
                .cancel(false));
    }
}
