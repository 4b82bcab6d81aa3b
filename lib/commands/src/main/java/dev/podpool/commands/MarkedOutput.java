package dev.podpool.commands;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** One output of a command, which ends at a mark. What background processes print after the mark is dropped. */
final class MarkedOutput {
    private final byte[] mark;
    private final Consumer<ByteBuffer> reader;
    private long received;
    private ByteBuffer heldBack = ByteBuffer.allocate(0);
    private boolean complete;

    MarkedOutput(byte[] mark, Consumer<ByteBuffer> reader) {
        this.mark = mark;
        this.reader = reader;
    }

    /** @param ended whether the command had ended when these bytes were read; earlier ones cannot hold the mark */
    void take(ByteBuffer bytes, boolean ended) {
        received += bytes.remaining();
        if (!ended) {
            deliver(bytes);
        } else if (!complete) {
            byte[] all = ByteBuffer.allocate(heldBack.remaining() + bytes.remaining())
                    .put(heldBack)
                    .put(bytes)
                    .array();
            int end = 0;
            while (end < all.length && !couldStartMark(all, end)) {
                end++;
            }
            complete = all.length - end >= mark.length;
            heldBack = ByteBuffer.wrap(all, end, all.length - end);
            deliver(ByteBuffer.wrap(all, 0, end));
        }
    }

    private boolean couldStartMark(byte[] bytes, int at) {
        for (int i = 0; i < mark.length && at + i < bytes.length; i++) {
            if (bytes[at + i] != mark[i]) {
                return false;
            }
        }
        return true;
    }

    private void deliver(ByteBuffer bytes) {
        if (bytes.hasRemaining()) {
            reader.accept(bytes);
        }
    }

    boolean complete() {
        return complete;
    }

    /** Whether the pod sends no more of it until the reader confirms some. */
    boolean stalled(long window) {
        return !complete && received >= window;
    }
}
