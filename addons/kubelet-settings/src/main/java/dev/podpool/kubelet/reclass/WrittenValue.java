package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value as one file writes it, before merging and with its references unresolved. */
sealed interface WrittenValue {
    ValueOrigin origin();

    /** Null, a Boolean, a BigInteger, a Double or a String. */
    record Scalar(@Nullable Object value, ValueOrigin origin) implements WrittenValue {}

    record Interpolated(ReferenceText template, ValueOrigin origin) implements WrittenValue {}

    record Sequence(List<WrittenValue> items, ValueOrigin origin) implements WrittenValue {}

    /** Its keys still carry their prefixes {@code ~} and {@code =}. */
    record Mapping(Map<String, WrittenValue> entries, ValueOrigin origin) implements WrittenValue {}

    /** Plain data as a file would have given it. */
    static WrittenValue of(@Nullable Object data, ValueOrigin origin) {
        if (data instanceof Map<?, ?> map) {
            return mapping(map, origin);
        }
        if (data instanceof List<?> list) {
            List<WrittenValue> items = new ArrayList<>();
            list.forEach(item -> items.add(of(item, origin.below(String.valueOf(items.size())))));
            return new Sequence(items, origin);
        }
        if (data instanceof String text && ReferenceText.appearsIn(text)) {
            return new Interpolated(ReferenceText.parse(text, origin), origin);
        }
        return new Scalar(data, origin);
    }

    static Mapping mapping(Map<?, ?> data, ValueOrigin origin) {
        Map<String, WrittenValue> entries = new LinkedHashMap<>();
        data.forEach((key, value) -> entries.put(key.toString(), of(value, origin.below(key.toString()))));
        return new Mapping(entries, origin);
    }
}
