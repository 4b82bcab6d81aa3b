package dev.podpool.kubelet;

import dev.podpool.formats.Durations;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How the text of a kubelet flag becomes the value of a {@code KubeletConfiguration} field. */
enum FlagType {
    BOOLEAN("true or false"),
    INTEGER("a whole number"),
    TEXT("text"),
    ADDRESS("an IP address"),
    DURATION("a duration such as 5s or 1m30s"),
    LIST("a list such as a,b"),
    PAIRS("pairs such as cpu=1,memory=1Gi"),
    THRESHOLDS("thresholds such as memory.available<100Mi"),
    SWITCHES("switches such as Name=true");

    final String expected;

    FlagType(String expected) {
        this.expected = expected;
    }

    /** Empty if the kubelet would refuse the text. */
    Optional<?> parse(String text) {
        return switch (this) {
            case BOOLEAN -> bool(text);
            case INTEGER ->
                Optional.of(text)
                        .filter(digits -> digits.matches("-?\\d{1,18}"))
                        .map(Long::valueOf);
            case TEXT -> Optional.of(text);
            case ADDRESS ->
                Optional.of(text).filter(ip -> ip.matches("(\\d{1,3}\\.){3}\\d{1,3}|\\p{XDigit}*:[\\p{XDigit}:.]+"));
            case DURATION -> Durations.parseGo(text).map(valid -> text);
            case LIST -> Optional.of(items(text));
            case PAIRS -> pairs(text, "=", Optional::of);
            case THRESHOLDS -> pairs(text, "<", Optional::of);
            case SWITCHES -> pairs(text, "=", FlagType::bool);
        };
    }

    /** Whether a value from elsewhere amounts to the wanted one. A kubelet reports no field that is zero or empty. */
    boolean satisfies(Object wanted, @Nullable Object actual) {
        if (actual == null) {
            return List.of(false, 0L, "", List.of(), Map.of()).contains(wanted);
        }
        if (wanted instanceof Map<?, ?> entries && actual instanceof Map<?, ?> all) {
            // Drop-ins merge maps, so further entries are someone else's.
            return all.entrySet().containsAll(entries.entrySet());
        }
        return this == DURATION
                ? Durations.parseGo(wanted.toString()).equals(Durations.parseGo(actual.toString()))
                : wanted.toString().equals(actual.toString());
    }

    private static Optional<Boolean> bool(String text) {
        return switch (text) {
            case "true", "True", "TRUE", "t", "T", "1" -> Optional.of(true);
            case "false", "False", "FALSE", "f", "F", "0" -> Optional.of(false);
            default -> Optional.empty();
        };
    }

    private static List<String> items(String text) {
        return Arrays.stream(text.split(","))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    private static Optional<?> pairs(String text, String separator, Function<String, Optional<?>> reading) {
        Map<String, Object> pairs = new TreeMap<>();
        for (String item : items(text)) {
            String[] sides = item.split(separator, 2);
            Optional<?> value = sides.length == 2 ? reading.apply(sides[1].strip()) : Optional.empty();
            if (value.isEmpty()) {
                return Optional.empty();
            }
            pairs.put(sides[0].strip(), value.get());
        }
        return Optional.of(pairs);
    }
}
