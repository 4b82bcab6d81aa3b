package dev.podpool.config.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns a part of a Kubernetes object into JSON, with the types that YAML 1.1 gives to values without quotes. */
public final class KubernetesJson {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    /** Fields under which Kubernetes takes only text, so that {@code 3600} or {@code yes} can only mean itself. */
    private static final Set<String> TEXT_FIELDS = Set.of(
            "annotations",
            "args",
            "command",
            "image",
            "key",
            "labels",
            "limits",
            "matchLabels",
            "name",
            "nodeSelector",
            "options",
            "overhead",
            "path",
            "requests",
            "sizeLimit",
            "subPath",
            "value",
            "values",
            "volumeAttributes");

    /** File modes are written in octal. */
    private static final Pattern INTEGER = Pattern.compile("-?(0[0-7]{0,17}|[1-9]\\d{0,17}|0x\\p{XDigit}{1,15})");

    private KubernetesJson() {}

    public static JsonNode of(YamlValue value) {
        return convert(value, false);
    }

    private static JsonNode convert(YamlValue value, boolean onlyText) {
        if (!value.present()) {
            return JSON.nullNode();
        }
        if (value.isMap()) {
            ObjectNode object = JSON.objectNode();
            value.map().forEach((key, field) -> object.set(key, convert(field, onlyText || TEXT_FIELDS.contains(key))));
            return object;
        }
        if (value.node() instanceof YamlNode.Scalar scalar) {
            return scalar.plain() && !onlyText ? typed(value.spelling()) : JSON.textNode(value.spelling());
        }
        ArrayNode array = JSON.arrayNode();
        value.list().forEach(item -> array.add(convert(item, onlyText)));
        return array;
    }

    private static JsonNode typed(String text) {
        if (Scalars.isBoolean(text)) {
            return JSON.booleanNode(Scalars.bool(text));
        }
        String digits = text.replace("_", "").replaceFirst("^0o", "0");
        // A pod has no field that takes a fraction but quantities, which may be text.
        return INTEGER.matcher(digits).matches() && !text.startsWith("_")
                ? JSON.numberNode(Long.decode(digits))
                : JSON.textNode(text);
    }
}
