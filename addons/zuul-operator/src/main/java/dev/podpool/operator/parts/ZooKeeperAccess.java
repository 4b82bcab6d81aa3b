package dev.podpool.operator.parts;

import static java.util.stream.Collectors.joining;

import dev.podpool.operator.plan.InvalidSpecException;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.LifecycleBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How clients reach ZooKeeper, be it managed or external. */
record ZooKeeperAccess(List<HostAndPort> servers, String chroot, String secret) {
    static final String CLIENT_SECRET = "zookeeper-client-tls";
    static final int PORT = 2281;

    private static final String FOLDER = "/tls/client";
    static final String CA = FOLDER + "/ca.crt";
    static final String CERTIFICATE = FOLDER + "/tls.crt";
    static final String KEY = FOLDER + "/tls.key";

    /** It ends once no server has answered for two minutes. By then Zuul's session has expired, and its jobs are lost. */
    private static final String AWAIT_LOSS = """
            import socket, sys, time
            seen = time.monotonic()
            while time.monotonic() - seen < 120:
                time.sleep(5)
                for server in sys.argv[1:]:
                    try:
                        socket.create_connection(tuple(server.rsplit(":", 1)), 5).close()
                        seen = time.monotonic()
                    except OSError:
                        pass
            """;

    /** It stays in the background, so that the program gets its signal to stop at once. */
    private static final String WATCHDOG = "(python3 -c \"$@\" && kill -KILL -1) </dev/null >/dev/null 2>&1 &";

    private static final Pattern SERVER = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

    record HostAndPort(String host, int port) {}

    static boolean isManaged(ZuulSpec spec) {
        return spec.zookeeper().hosts().isBlank();
    }

    static ZooKeeperAccess of(PartPlan part) {
        if (isManaged(part.spec())) {
            return new ZooKeeperAccess(
                    List.of(new HostAndPort("zookeeper." + part.namespace(), PORT)), "", CLIENT_SECRET);
        }
        ZuulSpec.ZooKeeperSpec external = part.spec().zookeeper();
        String secret = external.secretName().isEmpty() ? CLIENT_SECRET : external.secretName();
        part.require("zookeeper.secretName", secret, "ca.crt", "tls.crt", "tls.key");
        String[] hostsAndChroot = external.hosts().strip().split("/", 2);
        String chroot = hostsAndChroot.length == 1 ? "" : ("/" + hostsAndChroot[1]).replaceFirst("/$", "");
        return new ZooKeeperAccess(
                Arrays.stream(hostsAndChroot[0].split(",", -1))
                        .map(ZooKeeperAccess::server)
                        .toList(),
                chroot,
                secret);
    }

    private static HostAndPort server(String text) {
        Matcher server = SERVER.matcher(text.strip());
        if (!server.matches()) {
            throw new InvalidSpecException("'%s' in spec.zookeeper.hosts is not HOST:PORT".formatted(text));
        }
        return new HostAndPort(server.group(1), server.group(2) == null ? PORT : Integer.parseInt(server.group(2)));
    }

    String connectString() {
        return servers.stream()
                        .map(server -> server.host() + ":" + server.port())
                        .collect(joining(","))
                + chroot;
    }

    /** Kazoo reads the files for each connection, so a renewed certificate restarts none of Zuul's pods. */
    Workload mountIn(Workload workload) {
        return workload.secret(CLIENT_SECRET, secret, FOLDER);
    }

    /**
     * A program that stops gracefully waits for ZooKeeper, which goes first when a Zuul or its namespace is deleted. A
     * kubelet does not cut short a grace period that has begun, so only the pod itself can end the wait.
     */
    Workload stopWithout(Workload workload) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", WATCHDOG, "watchdog", AWAIT_LOSS));
        servers.forEach(server -> command.add(server.host().replaceAll("[\\[\\]]", "") + ":" + server.port()));
        workload.container.setLifecycle(new LifecycleBuilder()
                .withNewPreStop()
                .withNewExec()
                .withCommand(command)
                .endExec()
                .endPreStop()
                .build());
        // Nothing in a container can kill its process 1. This way the program is never that.
        workload.pod.setShareProcessNamespace(true);
        return workload;
    }

    /** Puts these settings into a {@code nodepool.yaml}. */
    YamlMap writeTo(YamlMap config) {
        List<Map<String, Object>> entries = new ArrayList<>();
        servers.forEach(server -> entries.add(new TreeMap<>(Map.of("host", server.host(), "port", server.port()))));
        if (!chroot.isEmpty()) {
            // Nodepool joins the entries into one connect string, which may have a chroot only at its end.
            entries.get(entries.size() - 1).put("chroot", chroot);
        }
        return config.with("zookeeper-servers", entries)
                .with("zookeeper-tls", new TreeMap<>(Map.of("ca", CA, "cert", CERTIFICATE, "key", KEY)));
    }
}
