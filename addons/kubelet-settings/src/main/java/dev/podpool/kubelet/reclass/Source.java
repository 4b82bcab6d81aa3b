package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value as one file writes it, before merging and with its references unresolved. */
sealed interface Source {
    Origin origin();

    /** Null, a Boolean, a BigInteger, a Double or a String. */
    record Scalar(@Nullable Object value, Origin origin) implements Source {}

    record Interpolated(Template template, Origin origin) implements Source {}

    record Sequence(List<Source> items, Origin origin) implements Source {}

    /** Its keys still carry their prefixes {@code ~} and {@code =}. */
    record Mapping(Map<String, Source> entries, Origin origin) implements Source {}

    /** Plain data as a file would have given it. */
    static Source of(@Nullable Object data, Origin origin) {
        if (data instanceof Map<?, ?> map) {
            return mapping(map, origin);
        }
        if (data instanceof List<?> list) {
            List<Source> items = new ArrayList<>();
            list.forEach(item -> items.add(of(item, origin.below(String.valueOf(items.size())))));
            return new Sequence(items, origin);
        }
        if (data instanceof String text && Template.appearsIn(text)) {
            return new Interpolated(Template.parse(text, origin), origin);
        }
        return new Scalar(data, origin);
    }

    static Mapping mapping(Map<?, ?> data, Origin origin) {
        Map<String, Source> entries = new LinkedHashMap<>();
        data.forEach((key, value) -> entries.put(key.toString(), of(value, origin.below(key.toString()))));
        return new Mapping(entries, origin);
    }
}
