package dev.podpool.config.yaml;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** A parsed value. An alias is the very node of its anchor, and merge keys are already applied. */
public sealed interface YamlNode {
    int line();

    /**
     * Text exactly as it was spelt. What it means depends on what the reader expects.
     *
     * @param plain written without quotes, so that it may be null, a number or a boolean
     */
    record Scalar(int line, String text, boolean plain) implements YamlNode {
        private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

        boolean isNull() {
            return plain && NULLS.contains(text);
        }
    }

    record Sequence(int line, List<YamlNode> items) implements YamlNode {}

    record Mapping(int line, Map<String, Entry> entries) implements YamlNode {}

    /**
     * The value of a key.
     *
     * @param anchored whether an anchor is defined in the value
     * @param contradicts the line on which the same map gives this key another value, or 0
     */
    record Entry(Scalar key, YamlNode value, boolean anchored, int contradicts) {
        public int line() {
            return key.line();
        }
    }
}
