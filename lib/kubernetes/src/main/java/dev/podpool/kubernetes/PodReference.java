package dev.podpool.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * An object of its namespace that a pod spec names.
 *
 * @param resource as in the API's paths, such as {@code secrets}
 * @param optional whether the pod can start without it
 */
public record PodReference(String resource, String name, boolean optional) {
    public static final String CLAIMS = "persistentvolumeclaims";

    /** The fields that hold a reference, each with the resource that it refers to. */
    private static final Map<String, String> FIELDS = new TreeMap<>(Map.of(
            "secretKeyRef", "secrets",
            "secretRef", "secrets",
            "secret", "secrets",
            "configMapKeyRef", "configmaps",
            "configMapRef", "configmaps",
            "configMap", "configmaps",
            "persistentVolumeClaim", CLAIMS));

    /** What the pod's containers read. Pull secrets are not among that. */
    public static List<PodReference> in(JsonNode spec) {
        Set<PodReference> found = new LinkedHashSet<>();
        FIELDS.forEach((field, resource) -> spec.findValues(field).forEach(reference -> Stream.of(
                        "name", "secretName", "claimName")
                .map(reference::path)
                .filter(JsonNode::isTextual)
                .forEach(name -> found.add(new PodReference(
                        resource, name.asText(), reference.path("optional").asBoolean())))));
        return List.copyOf(found);
    }

    @Override
    public String toString() {
        return (resource.equals(CLAIMS) ? "claim" : resource.substring(0, resource.length() - 1)) + " " + name;
    }
}
