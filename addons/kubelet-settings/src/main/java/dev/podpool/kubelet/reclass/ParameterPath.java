package dev.podpool.kubelet.reclass;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A place in a node's parameters, read as the type that the caller expects, or refused with its file and key. */
public record ParameterPath(NodeParameters parameters, String path) {
    public ParameterPath at(String key) {
        return new ParameterPath(parameters, path.isEmpty() ? key : path + ":" + key);
    }

    /** Null counts as absent. */
    public Optional<Object> value() {
        return Optional.ofNullable(parameters.get(path));
    }

    /** The keys of a map, in order; none if absent. */
    public List<String> keys() {
        return as(
                        "a map",
                        value -> value instanceof Map<?, ?> map
                                ? map.keySet().stream().map(String::valueOf).toList()
                                : null)
                .orElse(List.of());
    }

    /** A scalar, spelt as Salt's templates would. */
    public Optional<String> text() {
        return as(
                "a single value",
                value -> value instanceof Map || value instanceof List ? null : PythonScalars.str(value));
    }

    /** A list of scalars, or one scalar; empty if absent. */
    public List<String> texts() {
        return value().orElse(List.of()) instanceof List<?> list
                ? list.stream().map(PythonScalars::str).toList()
                : text().stream().toList();
    }

    int count(int otherwise, int max) {
        String digits = text().orElse(String.valueOf(otherwise));
        if (!digits.matches("\\d{1,10}") || Long.parseLong(digits) > max) {
            throw problem("expected a whole number from 0 to " + max);
        }
        return Integer.parseInt(digits);
    }

    public ModelException problem(String problem) {
        return new ModelException(parameters.origin(path), problem);
    }

    private <T> Optional<T> as(String expected, Function<Object, @Nullable T> reading) {
        return value().map(value ->
                Optional.ofNullable(reading.apply(value)).orElseThrow(() -> problem("expected " + expected)));
    }
}
