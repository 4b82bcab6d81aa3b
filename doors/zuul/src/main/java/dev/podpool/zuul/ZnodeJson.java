package dev.podpool.zuul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The protocol's documents. They stay trees, because each writer must keep the keys that it does not know. */
final class ZnodeJson {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private ZnodeJson() {}

    static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    static JsonNode of(Object value) {
        return MAPPER.valueToTree(value);
    }

    /** Anything but a JSON object reads as an empty one: a document in no state, which belongs to nobody. */
    static ObjectNode read(byte @Nullable [] data) {
        try {
            return data != null && MAPPER.readTree(data) instanceof ObjectNode document ? document : object();
        } catch (IOException e) {
            return object();
        }
    }

    static byte[] write(JsonNode document) {
        return document.toString().getBytes(UTF_8);
    }

    static String text(JsonNode document, String key) {
        return document.path(key).asText("");
    }

    static List<String> texts(JsonNode document, String key) {
        List<String> texts = new ArrayList<>();
        document.path(key).forEach(entry -> texts.add(entry.asText("")));
        return texts;
    }

    static double seconds(Instant time) {
        return time.toEpochMilli() / 1000.0;
    }
}
