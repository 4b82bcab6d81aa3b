package dev.podpool.server.config;

import dev.podpool.cli.Environment;
import dev.podpool.cli.Podpool;
import dev.podpool.cli.main.Client;
import dev.podpool.door.NodeProbe;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;

/** Probes a label with {@code podpool run}, which finds the server and its token as every client command does. */
record RunProbe(Environment environment) implements NodeProbe {
    private static final int PODPOOL_FAILED = 125;

    @Override
    public int exitCodeOf(String label, String tenant, List<String> command) {
        List<String> line = new ArrayList<>(List.of("run", "--tenant", tenant, "--max-wait", "60", label, "--"));
        line.addAll(command);
        var said = new StringWriter();
        var output = new PrintWriter(said, true);
        int exitCode = Podpool.run(Client.commands(), environment, output, output, line.toArray(String[]::new));
        if (exitCode == PODPOOL_FAILED) {
            throw new IllegalStateException(said.toString()
                    .strip()
                    .lines()
                    .reduce("", (earlier, later) -> later)
                    .replaceFirst("^podpool: ", ""));
        }
        return exitCode;
    }
}
