package dev.podpool.operator.resource;

import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;

/** What each section of the spec that has pods says of their size and their hosts, in Kubernetes' own form. */
public interface PodPlacement {
    ResourcesSpec resources();

    Map<String, String> nodeSelector();

    List<Toleration> tolerations();

    record ResourcesSpec(Map<String, Quantity> requests, Map<String, Quantity> limits) {}
}
