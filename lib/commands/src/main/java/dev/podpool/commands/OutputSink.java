package dev.podpool.commands;

import java.nio.ByteBuffer;

/** Takes a command's output. A method may block, which slows the command, or throw, which ends only the reading. */
public interface OutputSink {
    enum Channel {
        STDOUT,
        STDERR
    }

    void output(Channel channel, ByteBuffer bytes);

    /** The command has been found in its pod. This is called again after each break. */
    default void attached() {}
}
