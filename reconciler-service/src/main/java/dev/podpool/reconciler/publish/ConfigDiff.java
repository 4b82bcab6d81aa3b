package dev.podpool.reconciler.publish;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.events.Config;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells how two compiled configs differ. It knows no field, so a new one shows without a change here. */
public final class ConfigDiff {
    private static final ObjectMapper JSON = new ObjectMapper();

    public enum Kind {
        ADDED,
        REMOVED,
        CHANGED
    }

    /**
     * One difference.
     *
     * @param path as in {@code providers[ci].pools[main].limits.pods}
     * @param from null for what is added, and for a whole provider, pool, label or the like
     */
    public record Change(
            Kind kind,
            String path,
            @Nullable String from,
            @Nullable String to) {
        @Override
        public String toString() {
            return switch (kind) {
                case ADDED -> "+ " + path + (to == null ? "" : ": " + to);
                case REMOVED -> "- " + path + (from == null ? "" : ": " + from);
                case CHANGED -> "~ " + path + ": " + from + " -> " + to;
            };
        }
    }

    private final List<Change> changes = new ArrayList<>();

    private ConfigDiff() {}

    public static List<Change> between(Config before, Config after) {
        var diff = new ConfigDiff();
        diff.compare("", parse(before.toString()), parse(after.toString()));
        return diff.changes;
    }

    private void compare(String path, @Nullable JsonNode before, @Nullable JsonNode after) {
        if (Objects.equals(before, after)) {
            return;
        }
        if (before == null || after == null) {
            changes.add(new Change(before == null ? Kind.ADDED : Kind.REMOVED, path, shown(before), shown(after)));
        } else if ((path.endsWith("].podSpec") || path.matches("doors\\.\\w+"))
                && before.isTextual()
                && after.isTextual()) {
            compare(path, parse(before.asText()), parse(after.asText()));
        } else if (hasNamedParts(before) && hasNamedParts(after)) {
            compareParts(path, parts(before), parts(after));
        } else {
            changes.add(new Change(Kind.CHANGED, path, text(before), text(after)));
        }
    }

    private void compareParts(String path, Map<String, JsonNode> before, Map<String, JsonNode> after) {
        int found = changes.size();
        Set<String> steps = new LinkedHashSet<>(before.keySet());
        steps.addAll(after.keySet());
        for (String step : steps) {
            compare(path.isEmpty() ? step.substring(1) : path + step, before.get(step), after.get(step));
        }
        if (changes.size() == found) {
            changes.add(new Change(Kind.CHANGED, path, "one order", "another"));
        }
    }

    private static boolean hasNamedParts(JsonNode node) {
        return node.isObject() || (node.isArray() && parts(node).size() == node.size());
    }

    private static Map<String, JsonNode> parts(JsonNode node) {
        Map<String, JsonNode> parts = new LinkedHashMap<>();
        node.properties().stream()
                .filter(field -> !field.getValue().isNull())
                .forEach(field -> parts.put("." + field.getKey(), field.getValue()));
        if (node.isArray()) {
            for (JsonNode item : node) {
                JsonNode name = item.has("label") ? item.path("label") : item.path("name");
                if (name.isTextual()) {
                    parts.put("[" + name.asText() + "]", item);
                }
            }
        }
        return parts;
    }

    private static @Nullable String shown(@Nullable JsonNode node) {
        return node == null || node.has("name") || node.has("label") ? null : text(node);
    }

    private static String text(JsonNode node) {
        return node.isNumber() ? node.decimalValue().stripTrailingZeros().toPlainString() : node.toString();
    }

    private static JsonNode parse(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
