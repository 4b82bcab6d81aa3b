package dev.podpool.operator.reconcile;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.operator.plan.PlanStep;
import dev.podpool.operator.plan.ZuulObjects;
import dev.podpool.operator.resource.Zuul;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/**
 * Carries out steps, and asks the API server for nothing where an object is as it should be.
 *
 * <p>It replaces objects whole. Server-side apply would keep what others have added, be that an edit by hand or the
 * previous operator's probes and volumes.
 */
final class PlanWriter {
    private final KubernetesClient client;
    private final StatusReporter reporter;
    private final OperatorInformers watches;
    /** The map is keyed by UID. The server adds defaults, so only its answer tells what a wanted object looks like when stored. */
    private final Map<String, LastWrite> outcomes = new ConcurrentHashMap<>();

    private record LastWrite(String wanted, String stored) {}

    PlanWriter(EventSourceContext<Zuul> context, StatusReporter reporter) {
        this.client = context.getClient();
        this.reporter = reporter;
        this.watches = new OperatorInformers(
                context, deleted -> outcomes.remove(deleted.getMetadata().getUid()));
    }

    OperatorInformers watches() {
        return watches;
    }

    /** Returns the object as it is stored afterwards. */
    HasMetadata write(Zuul zuul, PlanStep.Write step) {
        HasMetadata object = step.object();
        String wanted = digest(object);
        if (step.existing().isEmpty()) {
            reporter.count("create");
            return remember(wanted, send(object, it -> client.resource(it).create()));
        }
        HasMetadata existing = step.existing().get();
        var now = new LastWrite(wanted, digest(existing));
        LastWrite last = outcomes.get(existing.getMetadata().getUid());
        if (now.equals(last)) {
            return existing;
        }
        if (last == null && digest(client.resource(object).dryRun().update()).equals(now.stored())) {
            return remember(wanted, existing);
        }
        reporter.count("update");
        HasMetadata stored =
                remember(wanted, send(object, it -> client.resource(it).update()));
        if (!digest(stored).equals(now.stored())) {
            boolean drifted = last != null && last.wanted().equals(wanted);
            reporter.note(
                    zuul,
                    drifted ? "Repaired" : "Updated",
                    (drifted ? "Undid a change to " : "Updated ") + ZuulObjects.of(object));
        }
        return stored;
    }

    void delete(Zuul zuul, PlanStep.Delete step) {
        HasMetadata object = step.object();
        reporter.count("delete");
        // A pod's successor has its name, and a cache that lags must not cost that one its life.
        var deleted = object instanceof Pod
                ? client.resource(object).lockResourceVersion().delete()
                : client.resource(object)
                        .withPropagationPolicy(step.propagation())
                        .delete();
        if (!deleted.isEmpty()) {
            reporter.note(zuul, "Deleted", "Deleted " + ZuulObjects.of(object) + " " + step.why());
        }
    }

    /** The write goes through the SDK, so that the next reconciliation sees it even if the informer has not. */
    @SuppressWarnings("unchecked")
    private <T extends HasMetadata> T send(T object, UnaryOperator<T> call) {
        return watches.source((Class<T>) object.getClass())
                .orElseThrow()
                .eventFilteringUpdateAndCacheResource(object, call);
    }

    private HasMetadata remember(String wanted, HasMetadata stored) {
        outcomes.put(stored.getMetadata().getUid(), new LastWrite(wanted, digest(stored)));
        return stored;
    }

    /** The digest covers all that the operator decides about an object. */
    private String digest(HasMetadata object) {
        ObjectNode tree = client.getKubernetesSerialization().convertValue(object, ObjectNode.class);
        tree.remove(List.of("apiVersion", "kind", "status"));
        tree.withObjectProperty("metadata").retain("labels", "ownerReferences");
        return ZuulObjects.digest(tree);
    }
}
