package dev.podpool.operator.resource;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.generator.annotation.Default;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a spec with its defaults. The API server applies those only inside sections that are present. */
final class SpecReader {
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    static {
        for (Class<?> type : List.of(String.class, List.class, Map.class)) {
            JSON.configOverride(type).setSetterInfo(JsonSetter.Value.construct(Nulls.AS_EMPTY, Nulls.SKIP));
        }
    }

    private SpecReader() {}

    static <T extends Record> T read(@Nullable JsonNode spec, Class<T> type) {
        JsonNode filled = spec == null || spec.isNull() ? JSON.createObjectNode() : spec.deepCopy();
        fill(filled, type);
        try {
            return JSON.treeToValue(filled, type);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("spec" + pathOf(e) + " has a value of the wrong type", e);
        }
    }

    private static void fill(JsonNode node, Class<?> type) {
        if (!(node instanceof ObjectNode section)) {
            return;
        }
        for (RecordComponent field : type.getRecordComponents()) {
            JsonProperty renamed = field.getAccessor().getAnnotation(JsonProperty.class);
            Default fallback = field.getAccessor().getAnnotation(Default.class);
            String name = renamed == null ? field.getName() : renamed.value();
            if (field.getType().isRecord()) {
                fill(section.hasNonNull(name) ? section.get(name) : section.putObject(name), field.getType());
            } else if (fallback != null && !section.hasNonNull(name)) {
                section.put(name, fallback.value());
            } else if (field.getType() == JsonNode.class && !section.has(name)) {
                section.putNull(name);
            }
        }
    }

    private static String pathOf(JsonProcessingException failure) {
        return failure instanceof JsonMappingException mapping
                ? mapping.getPath().stream()
                        .map(step ->
                                step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                        .collect(joining())
                : "";
    }
}
