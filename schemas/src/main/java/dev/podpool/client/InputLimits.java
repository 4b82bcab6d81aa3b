package dev.podpool.client;

/** The sizes that the allocator accepts in a command. Texts are counted in characters. */
public final class InputLimits {
    public static final int MAX_NAME = 253;
    public static final int MAX_TEXT = 1024;
    public static final int MAX_METADATA = 64;
    public static final int MAX_METADATA_KEY = 128;

    private InputLimits() {}

    /** Cuts another system's text to a limit. */
    public static String cut(String text, int limit) {
        return text.length() > limit ? text.substring(0, limit) : text;
    }
}
