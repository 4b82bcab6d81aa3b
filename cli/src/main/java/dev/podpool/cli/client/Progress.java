package dev.podpool.cli.client;

import dev.podpool.cli.Output;
import java.io.PrintWriter;

/** What podpool itself says while it works, on standard error. */
public final class Progress {
    private final PrintWriter err;
    private final boolean quiet;
    private final long startNanos = System.nanoTime();
    private String lastSaid = "";

    public Progress(PrintWriter err, boolean quiet) {
        this.err = err;
        this.quiet = quiet;
    }

    public synchronized void say(String line) {
        if (!quiet && !line.equals(lastSaid)) {
            lastSaid = line;
            // A formatter would load the locale's data, which a short command feels.
            long tenths = (System.nanoTime() - startNanos) / 100_000_000;
            String seconds = tenths / 10 + "." + tenths % 10;
            err.println("[" + " ".repeat(Math.max(0, 5 - seconds.length())) + seconds + " s] " + Output.plain(line));
        }
    }

    /** Says what the user must hear even when quiet. */
    public void warn(String line) {
        err.println("podpool: " + Output.plain(line));
    }
}
