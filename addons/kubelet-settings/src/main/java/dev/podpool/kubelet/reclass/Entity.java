package dev.podpool.kubelet.reclass;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One class or node, as written. */
record Entity(
        String name,
        List<Source> classes,
        List<String> applications,
        Source.Mapping parameters,
        Optional<String> environment) {
    static Entity of(String name, String file, Map<String, Source> top) {
        Source parameters = present(top, "parameters").orElse(new Source.Mapping(Map.of(), new Origin(file, 0, "")));
        if (!(parameters instanceof Source.Mapping mapping)) {
            throw new ModelException(parameters.origin(), "parameters must be a map");
        }
        return new Entity(
                name,
                list(top, "classes"),
                list(top, "applications").stream().map(Options::text).toList(),
                mapping,
                present(top, "environment").map(Options::text));
    }

    private static List<Source> list(Map<String, Source> top, String key) {
        Optional<Source> value = present(top, key);
        if (value.isEmpty()) {
            return List.of();
        }
        if (value.get() instanceof Source.Sequence sequence) {
            return sequence.items();
        }
        throw new ModelException(value.get().origin(), "expected a list");
    }

    private static Optional<Source> present(Map<String, Source> top, String key) {
        return Optional.ofNullable(top.get(key))
                .filter(value -> !(value instanceof Source.Scalar scalar && scalar.value() == null));
    }
}
