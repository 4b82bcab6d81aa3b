package dev.podpool.launcher.control;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.launcher.kubernetes.ApiServer;
import dev.podpool.launcher.kubernetes.Cordons;
import dev.podpool.launcher.kubernetes.JobCredentials;
import dev.podpool.launcher.kubernetes.PartCalls;
import dev.podpool.launcher.kubernetes.PodCreator;
import dev.podpool.launcher.kubernetes.PodInputs;
import dev.podpool.launcher.kubernetes.TenantPolicies;
import dev.podpool.launcher.kubernetes.UseMarks;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.launcher.rules.NodeKnowledge;
import dev.podpool.launcher.rules.NodePart;
import dev.podpool.launcher.rules.NodeStep;
import dev.podpool.launcher.rules.NodeUse;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Carries out steps in the cluster of one context. */
final class StepRunner implements AutoCloseable {
    final ApiServer api;
    final JobCredentials credentials;
    final Cordons cordons;
    final PodInputs inputs;
    private final PodCreator creator;
    private final TenantPolicies policies;

    /**
     * The nodes whose turn to be made has not come. They wait here, and not in the queue of calls, so that in a burst
     * deletes and credentials go ahead of them, and a node that is cancelled meanwhile is never made.
     */
    final Set<TrackedNode> line = new LinkedHashSet<>();

    /** How many more nodes may be made at once. */
    int room;

    StepRunner(
            @Nullable String context,
            Contexts contexts,
            int calls,
            Map<String, String> environment,
            MeterRegistry meters,
            Runnable cordoned) {
        api = new ApiServer(context, contexts, calls, meters);
        credentials = new JobCredentials(api, contexts);
        cordons = new Cordons(api, cordoned);
        inputs = new PodInputs(api, environment);
        creator = new PodCreator(api, inputs);
        policies = new TenantPolicies(api);
        room = calls;
    }

    /** Drops what was remembered of the cluster to save calls. */
    void forget() {
        creator.forgetAdmission();
        policies.forget();
    }

    /** Starts the step's calls. The loop runs the result with its time, which adds what they showed to the knowledge. */
    CompletableFuture<Consumer<Instant>> perform(NodeStep step, Node node, NodeKnowledge known) {
        var parts = new PartCalls(api, node);
        NodeKnowledge.Moment began = known.moment();
        return switch (step.action()) {
            case NONE -> completedFuture(now -> {});
            case READ -> parts.read(known.observed.parts()).thenApply(found -> now -> known.read(began, found, now));
            case MAKE_NAMESPACE ->
                credentials
                        .checkOrder(node)
                        .thenCompose(checked -> parts.makeNamespace())
                        .thenCompose(made -> node.getKind() == NodeKind.POD
                                ? completedFuture(made)
                                : policies.ensure(node).thenApply(isolated -> made))
                        .thenApply(part -> now -> known.made(part, now));
            case MAKE_POD ->
                credentials
                        .checkOrder(node)
                        .thenCompose(checked -> policies.ensure(node))
                        .thenCompose(isolated -> makePod(parts, node, known));
            case CHECK_USE -> {
                NodePart main = known.main();
                yield (main == null ? completedFuture(NodeUse.NONE) : new UseMarks(api, node, main).check())
                        .thenApply(use -> now -> known.progress.learned(use));
            }
            case MARK -> mark(node, known);
            case PREPARE ->
                credentials
                        .prepare(node, requireNonNull(known.main()))
                        .handle((done, failure) -> now -> known.progress.prepared(failure == null));
            case GRANT ->
                credentials
                        .grant(node, requireNonNull(known.main()), known.progress.isPrepared())
                        .thenCombine(
                                mark(node, known),
                                (credential, marked) -> marked.andThen(now -> known.granted(began, credential)));
            case REVOKE -> credentials.revokeJobs(node).thenApply(deleted -> now -> known.progress.revokedJobs());
            case CLEAR, DELETE, FORCE -> {
                CompletableFuture<List<NodePart>> deleted =
                        parts.delete(step.parts(), step.action() == NodeStep.Action.FORCE);
                if (step.action() == NodeStep.Action.DELETE && known.mustRevoke()) {
                    deleted = deleted.thenCombine(credentials.revoke(node), (gone, revoked) -> gone);
                }
                yield deleted.thenApply(gone -> now -> gone.forEach(known::sawGone));
            }
        };
    }

    /** A pod that would be larger than its node's reservation is not made, since it could exceed a limit. */
    private CompletableFuture<Consumer<Instant>> makePod(PartCalls parts, Node node, NodeKnowledge known) {
        CompletableFuture<Optional<Map<String, Double>>> measured =
                requireNonNull(node.getLaunch()).getMeasure()
                        ? parts.measurePod(creator).thenApply(Optional::of)
                        : completedFuture(Optional.empty());
        return measured.thenCompose(reserved -> {
            Consumer<Instant> note = now -> known.progress.measured(reserved.orElse(null));
            return NodeKnowledge.undercounted(node, reserved.orElse(null)).isEmpty()
                    ? parts.makePod(creator).thenApply(part -> note.andThen(now -> known.made(part, now)))
                    : completedFuture(note);
        });
    }

    private CompletableFuture<Consumer<Instant>> mark(Node node, NodeKnowledge known) {
        if (!known.needsMark()) {
            return completedFuture(now -> {});
        }
        // The policy comes first, since the mark takes a pod out of that of warm pods.
        var marks = new UseMarks(api, node, requireNonNull(known.main()));
        return policies.ensure(node)
                .thenCompose(isolated -> marks.write())
                .thenApply(written -> now -> known.progress.marked(PartMarks.holderOf(node)));
    }

    @Override
    public void close() {
        cordons.close();
        api.close();
    }
}
