package dev.podpool.cli.jobs;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Passes bytes from one thread to another in batches, which grow while the reader is busy. */
final class BytePipe extends OutputStream {
    private static final int CAPACITY = 8 << 20;

    /** @param last whether the writer has closed the pipe after these bytes */
    record Batch(ByteBuffer bytes, boolean last) {}

    private byte[] buffer = new byte[0];
    private int count;
    private boolean closed;
    private @Nullable IOException failure;

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        while (failure == null && count > 0 && count + length > CAPACITY) {
            await();
        }
        check();
        if (count + length > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(count + length, Math.min(CAPACITY, 8 * buffer.length)));
        }
        System.arraycopy(bytes, offset, buffer, count, length);
        count += length;
        notifyAll();
    }

    @Override
    public synchronized void close() {
        closed = true;
        notifyAll();
    }

    /** Makes both sides fail. */
    synchronized void fail(IOException cause) {
        failure = failure == null ? cause : failure;
        notifyAll();
    }

    synchronized Batch take() throws IOException {
        while (failure == null && count == 0 && !closed) {
            await();
        }
        check();
        var batch = new Batch(ByteBuffer.wrap(buffer, 0, count), closed);
        buffer = new byte[closed ? 0 : count];
        count = 0;
        notifyAll();
        return batch;
    }

    InputStream reader() {
        return new InputStream() {
            private Batch batch = new Batch(ByteBuffer.allocate(0), false);

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (!batch.bytes().hasRemaining() && !batch.last()) {
                    batch = take();
                }
                int size = Math.min(length, batch.bytes().remaining());
                batch.bytes().get(into, offset, size);
                return size == 0 && length > 0 ? -1 : size;
            }
        };
    }

    private void check() throws IOException {
        if (failure != null) {
            throw failure;
        }
    }

    @SuppressWarnings("WaitNotInLoop") // Its callers loop.
    private void await() throws InterruptedIOException {
        try {
            wait();
        } catch (InterruptedException e) {
            throw new InterruptedIOException("interrupted");
        }
    }
}
