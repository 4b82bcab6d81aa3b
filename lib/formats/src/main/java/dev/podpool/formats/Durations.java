package dev.podpool.formats;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations that are written as numbers with units, such as {@code 1h30m}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,18})?)(ns|us|µs|ms|s|m|h|d)");
    private static final Pattern TYPED = Pattern.compile("(\\d{1,5}d)?(\\d{1,6}h)?(\\d{1,8}m)?(\\d{1,9}s)?");
    private static final Map<String, Duration> UNITS = Map.of(
            "ns", Duration.ofNanos(1),
            "us", Duration.ofNanos(1_000),
            "µs", Duration.ofNanos(1_000),
            "ms", Duration.ofMillis(1),
            "s", Duration.ofSeconds(1),
            "m", Duration.ofMinutes(1),
            "h", Duration.ofHours(1),
            "d", Duration.ofDays(1));

    private Durations() {}

    /**
     * Reads podpool's own form, in whole seconds: {@code 90}, {@code 90s}, {@code 1h30m} or {@code 7d}. It refuses
     * {@code 1h30}, where the 30 could as well be minutes.
     */
    public static Optional<Duration> parse(String text) {
        String withUnit = text.matches("\\d+") ? text + "s" : text;
        return TYPED.matcher(withUnit).matches() ? sum(withUnit) : Optional.empty();
    }

    /** Reads the form of Go programs such as the kubelet, which has fractions and smaller units, but no days. */
    public static Optional<Duration> parseGo(String text) {
        return text.contains("d") ? Optional.empty() : sum(text.equals("0") ? "0s" : text);
    }

    private static Optional<Duration> sum(String text) {
        BigInteger nanos = BigInteger.ZERO;
        Matcher part = PART.matcher(text);
        for (int at = 0; at == 0 || at < text.length(); at = part.end()) {
            if (!part.region(at, text.length()).lookingAt()) {
                return Optional.empty();
            }
            long unit = UNITS.getOrDefault(part.group(2), Duration.ZERO).toNanos();
            nanos = nanos.add(new BigDecimal(part.group(1))
                    .multiply(BigDecimal.valueOf(unit))
                    .toBigInteger());
        }
        return nanos.bitLength() < Long.SIZE ? Optional.of(Duration.ofNanos(nanos.longValue())) : Optional.empty();
    }
}
