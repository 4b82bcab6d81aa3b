package dev.podpool.cli.client;

import dev.podpool.formats.Durations;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Times and durations as people type and read them. */
public final class Times {
    private Times() {}

    /** Reads {@code 90}, {@code 90s}, {@code 1h30m} or {@code 7d}. */
    public static final class Seconds implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            Duration duration = Durations.parse(text)
                    .orElseThrow(() -> new TypeConversionException(
                            "'" + text + "' is not a duration such as 90s, 15m, 1h30m or 7d"));
            return (int) Math.min(duration.toSeconds(), Integer.MAX_VALUE);
        }
    }

    /** Reads how long ago, a local date, or a time with its offset. */
    static final class Moment implements ITypeConverter<Instant> {
        @Override
        public Instant convert(String text) {
            if (text.matches("\\w+[dhms]")) {
                return Instant.now().minusSeconds(new Seconds().convert(text));
            }
            try {
                return text.contains("T")
                        ? OffsetDateTime.parse(text).toInstant()
                        : LocalDate.parse(text)
                                .atStartOfDay(ZoneId.systemDefault())
                                .toInstant();
            } catch (DateTimeParseException e) {
                throw new TypeConversionException(
                        "'" + text + "' is not a time such as 2h (ago), 2027-01-31 or 2027-01-31T12:00:00Z");
            }
        }
    }

    static String local(Instant time, String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(time.atZone(ZoneId.systemDefault()));
    }

    public static String local(Instant time) {
        return local(time, "yyyy-MM-dd HH:mm:ss");
    }
}
