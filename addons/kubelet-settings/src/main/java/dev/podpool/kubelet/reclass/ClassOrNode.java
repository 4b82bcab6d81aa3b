package dev.podpool.kubelet.reclass;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One class or node, as written. */
record ClassOrNode(
        String name,
        List<WrittenValue> classes,
        List<String> applications,
        WrittenValue.Mapping parameters,
        Optional<String> environment) {
    static ClassOrNode of(String name, String file, Map<String, WrittenValue> top) {
        WrittenValue parameters =
                present(top, "parameters").orElse(new WrittenValue.Mapping(Map.of(), new ValueOrigin(file, 0, "")));
        if (!(parameters instanceof WrittenValue.Mapping mapping)) {
            throw new ModelException(parameters.origin(), "parameters must be a map");
        }
        return new ClassOrNode(
                name,
                list(top, "classes"),
                list(top, "applications").stream().map(ReclassOptions::text).toList(),
                mapping,
                present(top, "environment").map(ReclassOptions::text));
    }

    private static List<WrittenValue> list(Map<String, WrittenValue> top, String key) {
        Optional<WrittenValue> value = present(top, key);
        if (value.isEmpty()) {
            return List.of();
        }
        if (value.get() instanceof WrittenValue.Sequence sequence) {
            return sequence.items();
        }
        throw new ModelException(value.get().origin(), "expected a list");
    }

    private static Optional<WrittenValue> present(Map<String, WrittenValue> top, String key) {
        return Optional.ofNullable(top.get(key))
                .filter(value -> !(value instanceof WrittenValue.Scalar scalar && scalar.value() == null));
    }
}
