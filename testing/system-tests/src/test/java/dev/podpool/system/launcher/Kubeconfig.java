package dev.podpool.system.launcher;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.podpool.client.Credential;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A kubeconfig file to which contexts are added while launchers run. */
final class Kubeconfig implements AutoCloseable {
    private record Entry(Map<String, String> cluster, Map<String, String> user) {}

    final Path path = temporary();
    private final Map<String, Entry> contexts = new LinkedHashMap<>();

    /** Adds or replaces a context that goes straight to the account's API server. */
    String put(String name, Config account) {
        return put(
                name,
                new Credential(account.getMasterUrl(), account.getCaCertData(), false, account.getAutoOAuthToken()));
    }

    String put(String name, Credential credential) {
        return put(
                name,
                Map.of("server", credential.server(), "certificate-authority-data", credential.certificateAuthority()),
                credential.token());
    }

    String put(String name, String server, String token) {
        return put(name, Map.of("server", server), token);
    }

    private synchronized String put(String name, Map<String, String> cluster, String token) {
        contexts.put(name, new Entry(cluster, Map.of("token", token)));
        var file = Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Config",
                "current-context",
                contexts.keySet().iterator().next(),
                "clusters",
                section("cluster", key -> contexts.get(key).cluster()),
                "users",
                section("user", key -> contexts.get(key).user()),
                "contexts",
                section("context", key -> Map.of("cluster", key, "user", key)));
        try {
            Files.move(Files.writeString(temporary(), Serialization.asYaml(file)), path, ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return name;
    }

    private List<?> section(String kind, Function<String, Map<String, String>> body) {
        return contexts.keySet().stream()
                .map(name -> Map.of("name", name, kind, body.apply(name)))
                .toList();
    }

    private static Path temporary() {
        try {
            return Files.createTempFile("podpool-", ".kubeconfig");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        path.toFile().delete();
    }
}
