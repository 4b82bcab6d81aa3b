package dev.podpool.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.cli.Environment;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalServerTest {
    private final LocalServer server =
            new LocalServer(URI.create("http://127.0.0.1:8005"), Path.of("/data/admin-token"));

    @Test
    void aNoteCountsOnlyWhileItsProcessLives(@TempDir Path state) throws IOException {
        var environment = new Environment(Map.of("XDG_STATE_HOME", state.toString()));
        server.announce(environment);
        assertThat(LocalServer.running(environment)).containsExactly(server);

        Path note =
                state.resolve("podpool/standalone/" + ProcessHandle.current().pid());
        Files.move(note, note.resolveSibling("999999999"));
        assertThat(LocalServer.running(environment)).isEmpty();
    }

    @Test
    void itsTokenIsForItsOwnAddressAlone() {
        assertThat(server.isAt(URI.create("http://localhost:8005"))).isTrue();
        assertThat(server.isAt(URI.create("http://127.0.0.1:8006"))).isFalse();
        assertThat(server.isAt(URI.create("http://pool.example:8005"))).isFalse();
    }
}
