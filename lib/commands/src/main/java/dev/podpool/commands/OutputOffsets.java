package dev.podpool.commands;

/** How many bytes of each of a command's outputs a reader has. */
public record OutputOffsets(long stdout, long stderr) {
    public static final OutputOffsets START = new OutputOffsets(0, 0);

    /** Wherever the last reader is known to have come to. */
    static final OutputOffsets UNREAD = new OutputOffsets(-1, -1);

    long total() {
        return stdout + stderr;
    }

    @Override
    public String toString() {
        return stdout + " " + stderr;
    }
}
