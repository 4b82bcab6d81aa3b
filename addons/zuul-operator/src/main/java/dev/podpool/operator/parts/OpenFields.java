package dev.podpool.operator.parts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.operator.plan.InvalidSpecException;
import dev.podpool.operator.resource.PodPlacement;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the fields that the schema has to leave open, because more than one form of them is in use. */
final class OpenFields {
    static final ObjectMapper JSON = new ObjectMapper();

    private OpenFields() {}

    static List<LocalObjectReference> pullSecrets(ZuulSpec spec) {
        return spec.imagePullSecrets().stream()
                .map(secret -> new LocalObjectReference(
                        secret.isTextual() ? secret.asText() : name(secret, "imagePullSecrets")))
                .toList();
    }

    static List<EnvVar> env(ZuulSpec spec) {
        JsonNode env = spec.env();
        List<EnvVar> variables = new ArrayList<>();
        if (env.isArray()) {
            for (JsonNode item : env) {
                String name = name(item, "env");
                EnvVar variable = convert(item, EnvVar.class, "env " + name);
                refuseUnknown(variable.getAdditionalProperties(), "env " + name);
                variables.add(variable);
            }
        } else if (env.isObject() || env.isNull()) {
            env.properties()
                    .forEach(entry -> variables.add(
                            new EnvVar(entry.getKey(), text(entry.getValue(), "env." + entry.getKey()), null)));
        } else {
            throw new InvalidSpecException("spec.env must be a map, or a list of name and value");
        }
        return variables;
    }

    static ResourceRequirements resources(PodPlacement wanted) {
        return new ResourceRequirementsBuilder()
                .withRequests(new TreeMap<>(wanted.resources().requests()))
                .withLimits(new TreeMap<>(wanted.resources().limits()))
                .build();
    }

    static Volume volume(ZuulSpec.JobVolume job) {
        String field = "jobVolumes volume " + name(job.volume(), "jobVolumes.volume");
        Volume volume = convert(job.volume(), Volume.class, field);
        refuseUnknown(volume.getAdditionalProperties(), field);
        return volume;
    }

    static String text(JsonNode value, String field) {
        if (value.isContainerNode()) {
            throw new InvalidSpecException("spec.%s must be text, a number or a boolean".formatted(field));
        }
        return value.isNull() ? "" : value.asText();
    }

    private static String name(JsonNode item, String field) {
        if (!item.path("name").isTextual() || item.path("name").asText().isEmpty()) {
            throw new InvalidSpecException("An entry of spec.%s has no name".formatted(field));
        }
        return item.path("name").asText();
    }

    private static <T> T convert(JsonNode value, Class<T> type, String field) {
        try {
            return JSON.convertValue(value, type);
        } catch (IllegalArgumentException e) {
            throw new InvalidSpecException("spec.%s has a value of the wrong type".formatted(field));
        }
    }

    /** The API server would drop unknown keys, and a volume with a misspelt source would turn into an emptyDir. */
    private static void refuseUnknown(Map<String, Object> keys, String field) {
        if (!keys.isEmpty()) {
            throw new InvalidSpecException("spec.%s has the unknown keys %s".formatted(field, keys.keySet()));
        }
    }
}
