package dev.podpool.cli.client;

import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Times and durations as people type and read them. */
public final class Times {
    private static final Pattern DURATION =
            Pattern.compile("(?=.)(?:(\\d{1,5})d)?(?:(\\d{1,6})h)?(?:(\\d{1,8})m)?(?:(\\d{1,9})s?)?");
    private static final long[] UNIT_SECONDS = {86_400, 3_600, 60, 1};

    private Times() {}

    /** Reads {@code 90}, {@code 90s}, {@code 1h30m} or {@code 7d}. */
    public static final class Seconds implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            Matcher parts = DURATION.matcher(text);
            // In 1h30, the 30 could as well be minutes.
            if (!parts.matches() || text.matches(".*\\D\\d+")) {
                throw new TypeConversionException("'" + text + "' is not a duration such as 90s, 15m, 1h30m or 7d");
            }
            long seconds = 0;
            for (int unit = 0; unit < UNIT_SECONDS.length; unit++) {
                String count = parts.group(unit + 1);
                seconds += count == null ? 0 : Long.parseLong(count) * UNIT_SECONDS[unit];
            }
            return (int) Math.min(seconds, Integer.MAX_VALUE);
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
