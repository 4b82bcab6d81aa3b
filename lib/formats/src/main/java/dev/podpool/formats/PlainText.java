package dev.podpool.formats;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps someone else's text from starting a line, steering a terminal or reordering what stands beside it. */
public final class PlainText {
    /** Line and paragraph separators, C1 controls, and the marks, embeddings, overrides and isolates of direction. */
    private static final String BEYOND_ASCII =
            "\\x7f-\\x9f\\u2028\\u2029\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069";

    private static final Pattern STEERING = Pattern.compile("[\\x00-\\x1f" + BEYOND_ASCII + "]+");
    private static final Pattern UNESCAPED_IN_JSON = Pattern.compile("[" + BEYOND_ASCII + "]");

    private PlainText() {}

    public static String of(String text) {
        return STEERING.matcher(text).replaceAll(" ");
    }

    /** The same JSON value, with those of the characters escaped that JSON lets pass. */
    public static String json(String json) {
        return UNESCAPED_IN_JSON
                .matcher(json)
                .replaceAll(found -> Matcher.quoteReplacement(
                        "\\u%04x".formatted((int) found.group().charAt(0))));
    }
}
