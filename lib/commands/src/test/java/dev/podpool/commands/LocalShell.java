package dev.podpool.commands;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Runs the script in a shell of this machine, over connections that break after a given number of bytes. */
record LocalShell(List<String> shell, LongSupplier bytesUntilBreak) implements PodLocator {
    private static final ExecChannel.Message END = new ExecChannel.Message(-1, ByteBuffer.allocate(0));

    @Override
    public void check() {}

    @Override
    public ExecChannel open(List<String> arguments, boolean terminal) throws IOException {
        Process process = new ProcessBuilder(shell)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        BlockingQueue<ExecChannel.Message> inbox = new ArrayBlockingQueue<>(4);
        long budget = bytesUntilBreak.getAsLong();
        var reader = new Thread(() -> read(process.getInputStream(), budget, inbox));
        reader.start();
        return new ExecChannel() {
            @Override
            public Message receive(Duration patience) throws IOException, InterruptedException {
                Message message = inbox.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
                if (END.equals(message)) {
                    throw new EOFException("cut");
                }
                return message;
            }

            @Override
            public void send(int stream, ByteBuffer bytes) throws IOException {
                byte[] copy = new byte[bytes.remaining()];
                bytes.get(copy);
                process.getOutputStream().write(copy);
                process.getOutputStream().flush();
            }

            @Override
            public void ping() {}

            @Override
            public void close() {
                reader.interrupt();
                process.destroyForcibly();
            }
        };
    }

    private static void read(InputStream output, long budget, BlockingQueue<ExecChannel.Message> inbox) {
        try {
            byte[] buffer = new byte[64 << 10];
            for (int count;
                    budget > 0 && (count = output.read(buffer, 0, (int) Math.min(buffer.length, budget))) > 0; ) {
                budget -= count;
                inbox.put(new ExecChannel.Message(ExecChannel.STDOUT, ByteBuffer.wrap(Arrays.copyOf(buffer, count))));
            }
            inbox.put(END);
        } catch (IOException | InterruptedException closed) {
            // The test has closed the connection.
        }
    }
}
