package dev.podpool.launcher.control;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podpool.events.Node;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.launcher.kubernetes.Api;
import dev.podpool.launcher.kubernetes.Cordons;
import dev.podpool.launcher.kubernetes.Credentials;
import dev.podpool.launcher.kubernetes.Parts;
import dev.podpool.launcher.rules.Knowledge;
import dev.podpool.launcher.rules.Part;
import dev.podpool.launcher.rules.Step;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Carries out steps in the cluster of one context. */
final class Cluster implements AutoCloseable {
    final Api api;
    final Credentials credentials;
    final Cordons cordons;

    /**
     * The nodes whose turn to be made has not come. They wait here, and not in the queue of calls, so that in a burst
     * deletes and credentials go ahead of them, and a node that is cancelled meanwhile is never made.
     */
    final Set<Tracked> line = new LinkedHashSet<>();

    /** How many more nodes may be made at once. */
    int room;

    Cluster(@Nullable String context, Contexts contexts, int calls, MeterRegistry meters, Runnable cordoned) {
        api = new Api(context, contexts, calls, meters);
        credentials = new Credentials(api, contexts);
        cordons = new Cordons(api, cordoned);
        room = calls;
    }

    /** Starts the step's calls. The result is for the loop to run, and adds what they showed to the knowledge. */
    CompletableFuture<Runnable> perform(Step step, Node node, Knowledge known) {
        var parts = new Parts(api, node);
        Knowledge.Mark began = known.mark();
        return switch (step.action()) {
            case NONE -> completedFuture(() -> {});
            case READ -> parts.read(known.parts()).thenApply(found -> () -> known.read(began, found, Instant.now()));
            case MAKE_NAMESPACE, MAKE_POD ->
                credentials
                        .checkOrder(node)
                        .thenCompose(checked ->
                                step.action() == Step.Action.MAKE_POD ? parts.makePod() : parts.makeNamespace())
                        .thenApply(part -> () -> known.made(part, Instant.now()));
            case PREPARE ->
                credentials
                        .prepare(node, requireNonNull(known.main()))
                        .handle((done, failure) -> () -> known.prepared(failure == null));
            case GRANT ->
                credentials
                        .grant(node, requireNonNull(known.main()), known.isPrepared())
                        .thenApply(credential -> () -> known.granted(began, credential));
            case CLEAR, DELETE, FORCE -> {
                CompletableFuture<List<Part>> deleted = parts.delete(step.parts(), step.action() == Step.Action.FORCE);
                if (step.action() == Step.Action.DELETE && known.mustRevoke()) {
                    deleted = deleted.thenCombine(credentials.revoke(node), (gone, revoked) -> gone);
                }
                yield deleted.thenApply(gone -> () -> gone.forEach(known::sawGone));
            }
        };
    }

    @Override
    public void close() {
        cordons.close();
        api.close();
    }
}
