package dev.podpool.config.yaml;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Replaces {@code %(NODEPOOL_X)} in the text before it is parsed, as Nodepool does. An unset variable leaves a mark,
 * which is an error only in a value that is read: not in a comment, nor in a provider that is skipped.
 */
public final class Variables {
    private static final Pattern USE = Pattern.compile("%\\((NODEPOOL_\\w*)\\)");
    private static final String MARK = "\uE000";
    private static final Pattern UNSET = Pattern.compile(MARK + "(NODEPOOL_\\w*)" + MARK);

    private Variables() {}

    /** Throws {@code IllegalArgumentException} if the values make the text too long. */
    public static String substitute(String text, Map<String, String> environment) {
        var result = new StringBuilder();
        Matcher use = USE.matcher(text);
        while (use.find()) {
            String value = environment.getOrDefault(use.group(1), MARK + use.group(1) + MARK);
            use.appendReplacement(result, Matcher.quoteReplacement(value));
            if (result.length() > YamlReader.MAX_CHARACTERS) {
                throw new IllegalArgumentException("its variables make it longer than the limit of %d MiB"
                        .formatted(YamlReader.MAX_CHARACTERS >> 20));
            }
        }
        return use.appendTail(result).toString();
    }

    static Optional<String> unsetIn(String value) {
        return value.contains(MARK)
                ? UNSET.matcher(value).results().findFirst().map(unset -> unset.group(1))
                : Optional.empty();
    }
}
