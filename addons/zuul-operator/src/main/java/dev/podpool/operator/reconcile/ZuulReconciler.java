package dev.podpool.operator.reconcile;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.podpool.kubernetes.Clusters;
import dev.podpool.operator.parts.OperatorImages;
import dev.podpool.operator.parts.ZuulPlanner;
import dev.podpool.operator.plan.ConditionType;
import dev.podpool.operator.plan.Obstacle;
import dev.podpool.operator.plan.PlanStep;
import dev.podpool.operator.plan.WorkloadProgress;
import dev.podpool.operator.plan.ZuulObjects;
import dev.podpool.operator.plan.ZuulPlan;
import dev.podpool.operator.resource.Zuul;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.ErrorStatusUpdateControl;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Observes, plans, writes the difference and reports. It has no finalizer: Kubernetes collects what a Zuul owns. */
@ControllerConfiguration(name = "podpool")
public final class ZuulReconciler implements Reconciler<Zuul> {
    private static final String REFUSED = "Refused";
    private static final Duration AFTER_CONFLICT = Duration.ofMillis(100);
    /** This retry serves causes that no informer shows, such as a quota. */
    private static final Duration AFTER_PROBLEM = Duration.ofSeconds(15);
    /** Certificates need renewing at a time that no event announces. */
    private static final Duration AT_THE_LATEST = Duration.ofHours(1);

    private final OperatorImages images;
    private final StatusReporter reporter;
    private @Nullable PlanWriter writer;

    public ZuulReconciler(KubernetesClient client, OperatorImages images, MeterRegistry metrics) {
        this.images = images;
        this.reporter = new StatusReporter(client, metrics);
    }

    @Override
    public List<EventSource<?, Zuul>> prepareEventSources(EventSourceContext<Zuul> context) {
        writer = new PlanWriter(context, reporter);
        return writer.watches().eventSources();
    }

    @Override
    public UpdateControl<Zuul> reconcile(Zuul zuul, Context<Zuul> context) {
        Timer.Sample stopwatch = Timer.start();
        try {
            OperatorInformers watches = requireNonNull(writer).watches();
            watches.followAddons(context.eventSourceRetriever());
            ZuulPlan plan =
                    ZuulPlanner.plan(zuul, watches.observe(zuul.getMetadata().getNamespace()), images, Instant.now());
            List<Obstacle> findings = carryOut(zuul, plan);
            reporter.status(zuul, findings, context);
            return againAfter(
                    findings.stream().anyMatch(ZuulReconciler::mayPassUnseen) ? AFTER_PROBLEM : AT_THE_LATEST);
        } catch (KubernetesClientException e) {
            if (isOvertaken(e)) {
                return againAfter(AFTER_CONFLICT);
            }
            throw e;
        } finally {
            stopwatch.stop(reporter.metrics().timer("podpool.operator.reconciliations"));
        }
    }

    /** Returns the plan's findings, with what the API server refused and what has not rolled out. */
    private List<Obstacle> carryOut(Zuul zuul, ZuulPlan plan) {
        List<Obstacle> findings = new ArrayList<>(plan.findings());
        for (Iterator<PlanStep> steps = plan.steps().iterator(); steps.hasNext(); ) {
            PlanStep step = steps.next();
            try {
                take(zuul, step).ifPresent(lack -> findings.add(Obstacle.progressing(step.aspect(), lack)));
            } catch (KubernetesClientException e) {
                if (isOvertaken(e) || e.getStatus() == null) {
                    throw e;
                }
                String refusal = ZuulObjects.of(step.object()) + " was refused: " + Clusters.reason(e);
                findings.add(new Obstacle(step.aspect(), REFUSED, refusal));
                if (step.object() instanceof Secret) {
                    // Later steps would use a password or certificate that is kept nowhere.
                    steps.forEachRemaining(skipped -> findings.add(new Obstacle(skipped.aspect(), REFUSED, refusal)));
                }
            }
        }
        return findings;
    }

    private Optional<String> take(Zuul zuul, PlanStep step) {
        if (step instanceof PlanStep.Write write) {
            return WorkloadProgress.pending(requireNonNull(writer).write(zuul, write));
        }
        requireNonNull(writer).delete(zuul, (PlanStep.Delete) step);
        return Optional.empty();
    }

    /** The cluster has moved on since the caches were read: the object, the Zuul or its namespace changed or went. */
    private static boolean isOvertaken(KubernetesClientException e) {
        return e.getCode() == HTTP_CONFLICT
                || e.getCode() == HTTP_NOT_FOUND
                || Clusters.reason(e).contains("because it is being terminated");
    }

    private static boolean mayPassUnseen(Obstacle finding) {
        return finding.reason().equals(REFUSED) || finding.reason().equals(ZuulPlanner.NAMESPACE_TAKEN);
    }

    private static UpdateControl<Zuul> againAfter(Duration delay) {
        return UpdateControl.<Zuul>noUpdate().rescheduleAfter(delay);
    }

    /** The SDK logs the failure and retries. An outage of the API server says nothing about this Zuul. */
    @Override
    public ErrorStatusUpdateControl<Zuul> updateErrorStatus(Zuul zuul, Context<Zuul> context, Exception e) {
        if (!(e instanceof KubernetesClientException)) {
            reporter.status(zuul, List.of(new Obstacle(ConditionType.SPEC, "OperatorError", e.toString())), context);
        }
        return ErrorStatusUpdateControl.noStatusUpdate();
    }
}
