package dev.podpool.reconciler.doctor;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.kubernetes.Clusters;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the API server would do with a pod. A dry run goes through admission, so it shows the selector that the cluster
 * adds, which no API reveals.
 *
 * @param selector that of the pod as admitted
 * @param reason the server's words for any other verdict
 */
record DryRun(Admission verdict, Map<String, String> selector, String reason) {
    static final ObjectMapper JSON = new ObjectMapper();

    enum Admission {
        ADMITTED,
        SELECTOR_CONFLICT,
        /** A field that Kubernetes would drop. */
        UNKNOWN_FIELD,
        QUOTA_FULL,
        INVALID,
        /** Admission has refused the pod. */
        REFUSED,
        /** The trial says nothing about the pod, for lack of rights, a namespace or an answer. */
        NOT_TRIED
    }

    static DryRun of(KubernetesClient client, String namespace, String spec) {
        return of(client, namespace, JSON.createObjectNode(), parse(spec));
    }

    static DryRun of(KubernetesClient client, String namespace, ObjectNode metadata, JsonNode spec) {
        ObjectNode pod = JSON.createObjectNode().put("apiVersion", "v1").put("kind", "Pod");
        pod.set("metadata", metadata.put("name", "podpool-dry-run"));
        pod.set("spec", spec);
        try {
            String path = "/api/v1/namespaces/" + namespace + "/pods?dryRun=All&fieldValidation=Strict";
            String admitted = client.raw(path, "POST", pod.toString());
            return admitted == null
                    ? refused(404, "")
                    : new DryRun(Admission.ADMITTED, selectorOf(parse(admitted).path("spec")), "");
        } catch (KubernetesClientException e) {
            return refused(e.getCode(), Clusters.reason(e));
        }
    }

    static DryRun refused(int code, String message) {
        String reason = code == 404
                ? "the namespace does not exist"
                : message.replaceFirst("^(?i)pods? \"podpool-dry-run\" is \\w+: ", "");
        return new DryRun(verdict(code, reason), Map.of(), reason);
    }

    private static Admission verdict(int code, String reason) {
        if (reason.matches("(?s).*pod node label selector conflicts with its (namespace|project) node label.*")) {
            return Admission.SELECTOR_CONFLICT;
        }
        if (reason.contains("strict decoding error")) {
            return Admission.UNKNOWN_FIELD;
        }
        if (reason.contains("exceeded quota")) {
            return Admission.QUOTA_FULL;
        }
        if (reason.contains("cannot create resource") || reason.contains("serviceaccount \"default\" not found")) {
            return Admission.NOT_TRIED;
        }
        return switch (code) {
            case 400, 422 -> Admission.INVALID;
            case 403 -> Admission.REFUSED;
            default -> Admission.NOT_TRIED;
        };
    }

    static Map<String, String> selectorOf(JsonNode spec) {
        Map<String, String> selector = new TreeMap<>();
        spec.path("nodeSelector")
                .properties()
                .forEach(pair -> selector.put(pair.getKey(), pair.getValue().asText()));
        return selector;
    }

    static ObjectNode parse(String json) {
        try {
            return (ObjectNode) JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
