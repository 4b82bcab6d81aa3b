package dev.podpool.launcher.manifests;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.client.Configs;
import java.util.Map;
import java.util.regex.Matcher;

/** Puts the launcher's own environment variables into a pod's env, so that their values never pass through Kafka. */
public final class PodVariables {
    private PodVariables() {}

    /** Throws {@code IllegalArgumentException} if one is not set. */
    public static void fillIn(ObjectNode pod, Map<String, String> environment) {
        for (JsonNode env : pod.path("spec").findValues("env")) {
            for (JsonNode item : env) {
                if (item instanceof ObjectNode variable && item.path("value").isTextual()) {
                    variable.put(
                            "value",
                            Configs.VARIABLE
                                    .matcher(item.path("value").asText())
                                    .replaceAll(use -> Matcher.quoteReplacement(valueOf(use.group(1), environment))));
                }
            }
        }
    }

    private static String valueOf(String name, Map<String, String> environment) {
        String value = environment.get(name);
        if (value == null) {
            throw new IllegalArgumentException(
                    "the label's env uses the variable " + name + ", which is not set where the launcher runs");
        }
        return value;
    }
}
