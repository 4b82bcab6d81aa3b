package dev.podpool.system.operator;

import dev.podpool.testbed.OperatedCluster.Tenancy;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import io.fabric8.kubernetes.api.model.ConfigMap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Three real ZooKeeper servers, started by the operator's own script from its settings and certificates. Only folders,
 * host names and ports are changed, so that they can run side by side on loopback.
 */
final class Ensemble implements AutoCloseable {
    private static final int MEMBERS = 3;
    private static final String KAZOO = """
            import sys
            from kazoo.client import KazooClient
            def connect(port):
                client = KazooClient("127.0.0.1:" + port, use_ssl=True, ca=tls + "/ca.crt", certfile=tls + "/tls.crt", keyfile=tls + "/tls.key")
                client.start(timeout=60)
                return client
            tls, first, second, text = sys.argv[1:]
            connect(first).create("/greeting", text.encode())
            reader = connect(second)
            reader.sync("/greeting")
            print(reader.get("/greeting")[0].decode())
            """;

    private final Scratch scratch = new Scratch();
    private final List<Integer> ports = new ArrayList<>();
    private final List<Process> servers = new ArrayList<>();

    Ensemble(Tenancy zuul) throws IOException {
        reservePorts();
        for (String key : List.of("ca.crt", "tls.crt", "tls.key")) {
            write("tls/server/" + key, zuul.secret("zookeeper-server-tls", key));
            write("tls/client/" + key, zuul.secret("zookeeper-client-tls", key));
        }
        write(
                        "zkServer.sh",
                        "#!/bin/sh\nexec \"$JAVA\" -Xmx256m -Dlogback.configurationFile=dev/podpool/runtime/logback.xml -XX:+UseSerialGC -XX:TieredStopAtLevel=1 org.apache.zookeeper.server.quorum.QuorumPeerMain \"$2\"\n")
                .toFile()
                .setExecutable(true);
        Map<String, String> files =
                zuul.get(ConfigMap.class, "zookeeper-settings").getData();
        for (int member = 0; member < MEMBERS; member++) {
            for (var file : files.entrySet()) {
                write(member + "/settings/" + file.getKey(), relocate(file.getValue(), member));
            }
            Files.createDirectory(scratch.resolve(member + "/data"));
            Files.createDirectory(scratch.resolve(member + "/keystore"));
            var start = new ProcessBuilder(
                    "sh", scratch.resolve(member + "/settings/start").toString());
            start.environment()
                    .putAll(Map.of(
                            "HOSTNAME",
                            "zookeeper-" + member,
                            "PATH",
                            scratch.resolve("") + ":" + System.getenv("PATH"),
                            "JAVA",
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "CLASSPATH",
                            System.getProperty("java.class.path")));
            servers.add(start.redirectErrorStream(true)
                    .redirectOutput(scratch.resolve(member + "/log").toFile())
                    .start());
        }
    }

    /** What each member's readiness probe prints. Throws if one fails. */
    List<String> probeMembers() throws IOException {
        for (int member = 0; member < MEMBERS; member++) {
            if (!servers.get(member).isAlive()) {
                throw new IOException("ZooKeeper ended: " + Files.readString(scratch.resolve(member + "/log")));
            }
        }
        return IntStream.range(0, MEMBERS)
                .mapToObj(member -> Programs.run(Programs.withTools(
                        List.of("kubernetes"),
                        "timeout",
                        "30",
                        "sh",
                        scratch.resolve(member + "/settings/ready").toString())))
                .toList();
    }

    /** Writes through one member and reads through another, with Zuul's client library. */
    String writeAndReadWithKazoo(String text) {
        return Programs.run(Programs.withTools(
                List.of("kazoo"),
                "/usr/bin/python3",
                "-c",
                KAZOO,
                scratch.resolve("tls/client").toString(),
                ports.get(0).toString(),
                ports.get(1).toString(),
                text));
    }

    private String relocate(String text, int member) {
        String moved = text.replace("2281", ports.get(member).toString())
                .replace("secureClientPort=", "secureClientPortAddress=127.0.0.1\nsecureClientPort=")
                .replace("quorumListenOnAllIPs=true", "");
        for (int peer = 0; peer < MEMBERS; peer++) {
            moved = moved.replace(
                    "zookeeper-%s.zookeeper-headless:2888:3888".formatted(peer),
                    "127.0.0.1:%s:%s".formatted(ports.get(MEMBERS + peer), ports.get(2 * MEMBERS + peer)));
        }
        return moved.replaceAll("/(data|keystore|settings)\\b", scratch.resolve(String.valueOf(member)) + "/$1")
                .replace("/tls/server", scratch.resolve("tls/server").toString());
    }

    private void reservePorts() throws IOException {
        List<ServerSocket> held = new ArrayList<>();
        while (held.size() < 3 * MEMBERS) {
            held.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        }
        for (ServerSocket socket : held) {
            ports.add(socket.getLocalPort());
            socket.close();
        }
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(scratch.resolve(name).getParent());
        return Files.writeString(scratch.resolve(name), text);
    }

    @Override
    public void close() {
        servers.forEach(server -> server.destroyForcibly().onExit().join());
        scratch.close();
    }
}
