package dev.podpool.launcher.kubernetes;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.WatchEvent;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.List;

/** As much of Kubernetes' objects as the rules look at. A watch brings each pod several times, and most of it is unread. */
public final class TrimmedModel {
    @JsonIgnoreProperties("managedFields")
    private interface OfMetadata {}

    @JsonIncludeProperties({"nodeName", "restartPolicy", "containers", "initContainers"})
    private interface OfPodSpec {}

    @JsonIncludeProperties({"name", "restartPolicy", "resources", "state", "lastState", "restartCount"})
    private interface OfContainer {}

    @JsonIncludeProperties({"apiVersion", "kind", "metadata"})
    private interface OfHost {}

    static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization(
            new ObjectMapper()
                    .addMixIn(ObjectMeta.class, OfMetadata.class)
                    .addMixIn(Node.class, OfHost.class)
                    .addMixIn(PodSpec.class, OfPodSpec.class)
                    .addMixIn(Container.class, OfContainer.class)
                    .addMixIn(ContainerStatus.class, OfContainer.class),
            false);

    // fabric8 would otherwise load a class for every kind there is, at the first event.
    static {
        List.of(Pod.class, PersistentVolumeClaim.class, Namespace.class, Event.class, Node.class)
                .forEach(SERIALIZATION::registerKubernetesResource);
        SERIALIZATION.registerKubernetesResource("v1", "Status", Status.class);
    }

    private TrimmedModel() {}

    /** Has Jackson inspect the classes, which takes it most of a second. */
    public static void warmUp() {
        KubeConfigUtils.parseConfigFromString("{}");
        for (String kind : List.of("Pod", "PersistentVolumeClaim", "Event")) {
            SERIALIZATION.unmarshal(
                    "{\"object\": {\"apiVersion\": \"v1\", \"kind\": \"" + kind + "\"}}", WatchEvent.class);
        }
    }
}
