package dev.podpool.commands;

/**
 * How a command ended.
 *
 * @param known false if podpool cannot know the result; the exit code is then 125
 * @param reason why it was killed, or why the result is not known; else empty
 * @param lastOutput the end of what it printed, from {@link PodCommand#await} only
 */
public record CommandEnd(int exitCode, boolean known, String reason, String lastOutput) {
    static final int TIMED_OUT = 124;
    private static final int NOT_KNOWN = 125;

    static CommandEnd exited(int exitCode, String reason) {
        return new CommandEnd(exitCode, true, reason, "");
    }

    static CommandEnd timedOut() {
        return exited(TIMED_OUT, "the command passed its timeout");
    }

    public static CommandEnd notKnown(String reason) {
        return new CommandEnd(NOT_KNOWN, false, reason, "");
    }
}
