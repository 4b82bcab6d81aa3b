package dev.podpool.commands;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One connection to one process in a pod, with the numbered streams of Kubernetes' exec protocol. */
public interface ExecChannel extends AutoCloseable {
    int STDIN = 0;
    int STDOUT = 1;
    int STDERR = 2;
    int STATUS = 3;
    int RESIZE = 4;

    record Message(int stream, ByteBuffer bytes) {}

    /** The API server answered, and said no. */
    final class Denied extends IOException {
        private static final long serialVersionUID = 1;

        private final int status;

        Denied(int status, String message) {
            super(message);
            this.status = status;
        }

        int status() {
            return status;
        }
    }

    /** Returns null if nothing came in time. Throws an {@code EOFException} once the other side has closed. */
    @Nullable
    Message receive(Duration patience) throws IOException, InterruptedException;

    void send(int stream, ByteBuffer bytes) throws IOException, InterruptedException;

    /** Asks the API server for a sign of life, which comes as an empty message. */
    void ping() throws IOException, InterruptedException;

    @Override
    void close();
}
