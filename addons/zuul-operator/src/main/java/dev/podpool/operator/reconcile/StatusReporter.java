package dev.podpool.operator.reconcile;

import static java.time.temporal.ChronoUnit.SECONDS;

import dev.podpool.operator.plan.Conditions;
import dev.podpool.operator.plan.Obstacle;
import dev.podpool.operator.resource.Zuul;
import dev.podpool.operator.resource.ZuulStatus;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells people what happened: in Kubernetes events, the log and metrics. */
record StatusReporter(KubernetesClient client, MeterRegistry metrics) {
    private static final Logger LOG = LoggerFactory.getLogger(StatusReporter.class);
    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

    void count(String verb) {
        metrics.counter("podpool.operator.writes", "verb", verb).increment();
    }

    void note(Zuul zuul, String reason, String message) {
        emit(zuul, "Normal", reason, message);
    }

    /** Writes the status if it differs, and tells of each problem once, when it appears. */
    void status(Zuul zuul, List<Obstacle> findings, Context<Zuul> context) {
        ZuulStatus status = Conditions.status(zuul, findings, Instant.now());
        if (status.equals(zuul.getStatus())) {
            return;
        }
        var patch = new Zuul();
        patch.getMetadata().setNamespace(zuul.getMetadata().getNamespace());
        patch.getMetadata().setName(zuul.getMetadata().getName());
        patch.setStatus(status);
        count("status");
        // Server-side apply fails on a Zuul that was stored under a looser schema, which is one that needs telling.
        context.resourceOperations()
                .resourcePatch(
                        patch,
                        it -> client.resource(it).subresource("status").patch(MERGE, it),
                        context.eventSourceRetriever().getControllerEventSource());
        Set<String> told = new HashSet<>();
        for (Condition condition : status.conditions()) {
            boolean isNew = Conditions.find(zuul, condition.getType())
                    .filter(before -> before.getMessage().equals(condition.getMessage()))
                    .isEmpty();
            boolean holds = condition.getStatus().equals("True");
            if (condition.getType().equals(Conditions.READY)) {
                if (isNew && holds) {
                    note(zuul, Conditions.READY, "All parts are ready");
                }
            } else if (isNew
                    && !holds
                    && !condition.getReason().equals(Obstacle.PROGRESSING)
                    && told.add(condition.getMessage())) {
                emit(zuul, "Warning", condition.getReason(), condition.getMessage());
            }
        }
    }

    private void emit(Zuul zuul, String type, String reason, String message) {
        ObjectMeta about = zuul.getMetadata();
        LOG.info("Zuul {}/{}: {}", about.getNamespace(), about.getName(), message);
        String now = Instant.now().truncatedTo(SECONDS).toString();
        var event = new EventBuilder()
                .withNewMetadata()
                .withNamespace(about.getNamespace())
                .withGenerateName(about.getName() + "-")
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(zuul.getApiVersion())
                .withKind(zuul.getKind())
                .withNamespace(about.getNamespace())
                .withName(about.getName())
                .withUid(about.getUid())
                .endInvolvedObject()
                .withNewSource("podpool", null)
                .withType(type)
                .withReason(reason)
                .withMessage(message)
                .withCount(1)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .build();
        try {
            client.resource(event).create();
        } catch (KubernetesClientException e) {
            LOG.warn("Could not record that as an event: {}", e.getMessage());
        }
    }
}
