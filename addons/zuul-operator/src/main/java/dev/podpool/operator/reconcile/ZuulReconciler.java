package dev.podpool.operator.reconcile;

import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.util.Objects.requireNonNull;

import dev.podpool.kubernetes.Clusters;
import dev.podpool.operator.parts.Images;
import dev.podpool.operator.parts.Planner;
import dev.podpool.operator.plan.Aspect;
import dev.podpool.operator.plan.Finding;
import dev.podpool.operator.plan.Names;
import dev.podpool.operator.plan.Plan;
import dev.podpool.operator.plan.Rollout;
import dev.podpool.operator.plan.Step;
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
    /** For causes that no informer shows, such as a quota. */
    private static final Duration AFTER_PROBLEM = Duration.ofSeconds(15);
    /** Certificates fall due with no event. */
    private static final Duration AT_THE_LATEST = Duration.ofHours(1);

    private final Images images;
    private final Reporter reporter;
    private @Nullable Writer writer;

    public ZuulReconciler(KubernetesClient client, Images images, MeterRegistry metrics) {
        this.images = images;
        this.reporter = new Reporter(client, metrics);
    }

    @Override
    public List<EventSource<?, Zuul>> prepareEventSources(EventSourceContext<Zuul> context) {
        writer = new Writer(context, reporter);
        return writer.watches().eventSources();
    }

    @Override
    public UpdateControl<Zuul> reconcile(Zuul zuul, Context<Zuul> context) {
        Timer.Sample stopwatch = Timer.start();
        try {
            Watches watches = requireNonNull(writer).watches();
            watches.followAddons(context.eventSourceRetriever());
            Plan plan = Planner.plan(zuul, watches.observe(zuul.getMetadata().getNamespace()), images, Instant.now());
            List<Finding> findings = carryOut(zuul, plan);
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
    private List<Finding> carryOut(Zuul zuul, Plan plan) {
        List<Finding> findings = new ArrayList<>(plan.findings());
        for (Iterator<Step> steps = plan.steps().iterator(); steps.hasNext(); ) {
            Step step = steps.next();
            try {
                take(zuul, step).ifPresent(lack -> findings.add(Finding.progressing(step.aspect(), lack)));
            } catch (KubernetesClientException e) {
                if (isOvertaken(e) || e.getStatus() == null) {
                    throw e;
                }
                String refusal = Names.of(step.object()) + " was refused: " + Clusters.reason(e);
                findings.add(new Finding(step.aspect(), REFUSED, refusal));
                if (step.object() instanceof Secret) {
                    // Later steps would use a password or certificate that is kept nowhere.
                    steps.forEachRemaining(skipped -> findings.add(new Finding(skipped.aspect(), REFUSED, refusal)));
                }
            }
        }
        return findings;
    }

    private Optional<String> take(Zuul zuul, Step step) {
        if (step instanceof Step.Write write) {
            return Rollout.pending(requireNonNull(writer).write(zuul, write));
        }
        requireNonNull(writer).delete(zuul, (Step.Delete) step);
        return Optional.empty();
    }

    /** The cluster has moved on since the caches were read: the object, the Zuul or its namespace changed or went. */
    private static boolean isOvertaken(KubernetesClientException e) {
        return e.getCode() == HTTP_CONFLICT
                || e.getCode() == HTTP_NOT_FOUND
                || Clusters.reason(e).contains("because it is being terminated");
    }

    private static boolean mayPassUnseen(Finding finding) {
        return finding.reason().equals(REFUSED) || finding.reason().equals(Planner.NAMESPACE_TAKEN);
    }

    private static UpdateControl<Zuul> againAfter(Duration delay) {
        return UpdateControl.<Zuul>noUpdate().rescheduleAfter(delay);
    }

    /** The SDK logs the failure and retries. An outage of the API server says nothing about this Zuul. */
    @Override
    public ErrorStatusUpdateControl<Zuul> updateErrorStatus(Zuul zuul, Context<Zuul> context, Exception e) {
        if (!(e instanceof KubernetesClientException)) {
            reporter.status(zuul, List.of(new Finding(Aspect.SPEC, "OperatorError", e.toString())), context);
        }
        return ErrorStatusUpdateControl.noStatusUpdate();
    }
}
