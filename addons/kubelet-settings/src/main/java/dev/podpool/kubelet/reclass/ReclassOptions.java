package dev.podpool.kubelet.reclass;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A model's {@code reclass-config.yml}, or reclass's defaults. */
record ReclassOptions(Map<String, WrittenValue> entries) {
    private static final String FILE = "reclass-config.yml";

    /** These would change a node's parameters, so ignoring them would give wrong values. */
    private static final List<String> UNSUPPORTED = List.of(
            "class_mappings",
            "compose_node_name",
            "scalar_parameters",
            "delimiter",
            "escape_character",
            "reference_sentinels",
            "export_sentinels",
            "dict_key_override_prefix",
            "dict_key_constant_prefix");

    static ReclassOptions of(Path model) {
        Path file = model.resolve(FILE);
        Map<String, WrittenValue> entries = Files.exists(file) ? YamlFile.read(file, FILE) : Map.of();
        for (String name : UNSUPPORTED) {
            WrittenValue value = entries.get(name);
            if (value != null
                    && !(value instanceof WrittenValue.Scalar scalar && Boolean.FALSE.equals(scalar.value()))) {
                throw new ModelException(value.origin(), "podpool does not support this option of reclass");
            }
        }
        return new ReclassOptions(entries);
    }

    boolean isOn(String name, boolean otherwise) {
        WrittenValue source = entries.get(name);
        if (source == null) {
            return otherwise;
        }
        if (source instanceof WrittenValue.Scalar scalar && scalar.value() instanceof Boolean on) {
            return on;
        }
        throw new ModelException(source.origin(), "expected true or false");
    }

    String text(String name, String otherwise) {
        WrittenValue source = entries.get(name);
        return source == null ? otherwise : text(source);
    }

    boolean mayBeMissing(String className) {
        if (!isOn("ignore_class_notfound", false)) {
            return false;
        }
        WrittenValue source = entries.get("ignore_class_notfound_regexp");
        if (source == null) {
            return true;
        }
        List<WrittenValue> patterns = source instanceof WrittenValue.Sequence list ? list.items() : List.of(source);
        try {
            return patterns.stream()
                    .anyMatch(pattern ->
                            Pattern.compile(text(pattern)).matcher(className).lookingAt());
        } catch (PatternSyntaxException e) {
            throw new ModelException(source.origin(), "bad regular expression: " + e.getDescription());
        }
    }

    static String text(WrittenValue source) {
        if (source instanceof WrittenValue.Scalar scalar && scalar.value() instanceof String text) {
            return text;
        }
        throw new ModelException(source.origin(), "expected text");
    }
}
