package dev.podpool.operator.parts;

import static java.util.stream.Collectors.joining;

import dev.podpool.operator.plan.InvalidSpecException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A file from which Python's interpolating {@code configparser} reads back exactly the values that were put in. */
final class IniFile {
    /** An option with no value. A reference to it shields the ends of a line, and then expands to nothing. */
    private static final String NOTHING = "_nothing";

    private static final String SHIELD = "%(" + NOTHING + ")s";
    private static final Pattern KEY = Pattern.compile("[A-Za-z0-9.][\\w.-]*");
    /** The parser strips blanks, of which Unicode has many, and skips comments even within a value. */
    private static final Pattern NEEDS_NO_SHIELD = Pattern.compile("(?s)(?![#;])(?=[!-~]).*[!-~]");

    private final Map<String, Map<String, String>> sections = new LinkedHashMap<>();

    IniFile set(String section, String key, String value) {
        if (!KEY.matcher(key).matches()) {
            throw new InvalidSpecException("'%s' cannot be a key of [%s] in zuul.conf".formatted(key, section));
        }
        // The parser ignores case in keys, and refuses a file that has one twice.
        sections.computeIfAbsent(section, name -> new TreeMap<>()).put(key.toLowerCase(Locale.ROOT), value);
        return this;
    }

    IniFile setIfGiven(String section, String key, String value) {
        return value.isEmpty() ? this : set(section, key, value);
    }

    Map<String, Map<String, String>> sections() {
        return sections;
    }

    String text(Predicate<String> wanted) {
        var text = new StringBuilder();
        sections.forEach((section, options) -> {
            if (wanted.test(section)) {
                String body = options.entrySet().stream()
                        .map(option -> option.getKey() + "=" + escape(option.getValue()) + "\n")
                        .collect(joining());
                text.append('[').append(section).append("]\n").append(body);
                text.append(body.contains(SHIELD) ? NOTHING + "=\n\n" : "\n");
            }
        });
        return text.toString();
    }

    /** Python reads a carriage return as a line break too, so it is one here, or it could start a new option. */
    private static String escape(String value) {
        if (value.isEmpty()) {
            return value;
        }
        return Arrays.stream(value.replace("%", "%%").split("\r\n|\r|\n", -1))
                .map(line -> NEEDS_NO_SHIELD.matcher(line).matches() ? line : SHIELD + line + SHIELD)
                .collect(joining("\n    "));
    }
}
