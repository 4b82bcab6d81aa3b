package dev.podpool.config.yaml;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Rules for {@link YamlValue#as}: each gives the meaning of some text, or throws what the text must be. */
public final class Scalars {
    private static final Set<String> TRUE = Set.of("true", "yes", "on");
    private static final Set<String> FALSE = Set.of("false", "no", "off");
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(\\d[\\d_]{0,24}(\\.\\d{0,20})?|\\.\\d{1,20})([eE][-+]?\\d{1,2})?");
    private static final Pattern OCTAL = Pattern.compile("[-+]?0\\d+");

    private Scalars() {}

    static boolean isBoolean(String text) {
        String word = text.toLowerCase(Locale.ROOT);
        return TRUE.contains(word) || FALSE.contains(word);
    }

    public static boolean bool(String text) {
        check(isBoolean(text), "must be true or false");
        return TRUE.contains(text.toLowerCase(Locale.ROOT));
    }

    public static boolean isNumber(String text) {
        return NUMBER.matcher(text).matches();
    }

    public static BigDecimal number(String text) {
        check(isNumber(text), "must be a number");
        var number = new BigDecimal(text.replace("_", ""));
        check(
                !OCTAL.matcher(text).matches() || number.abs().compareTo(BigDecimal.valueOf(8)) < 0,
                "must be written without a leading zero, which YAML reads as octal");
        return number;
    }

    public static Function<String, Integer> integer(int least, int most) {
        return text -> {
            check(isNumber(text), "must be a whole number");
            BigDecimal number = number(text);
            check(number.stripTrailingZeros().scale() <= 0, "must be a whole number");
            check(number.doubleValue() >= least, "must be at least " + least);
            check(number.doubleValue() <= most, "must be at most " + most);
            return number.intValue();
        };
    }

    public static Function<String, Integer> atLeast(int least) {
        return integer(least, Integer.MAX_VALUE);
    }

    public static int anyInteger(String text) {
        return atLeast(Integer.MIN_VALUE).apply(text);
    }

    public static double positive(String text) {
        double number = number(text).doubleValue();
        check(number > 0, "must be more than 0");
        return number;
    }

    /** Takes any case, and gives the choice as it is spelt here. */
    public static Function<String, String> oneOf(String... choices) {
        return text -> List.of(choices).stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("must be one of " + String.join(", ", choices)));
    }

    public static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
