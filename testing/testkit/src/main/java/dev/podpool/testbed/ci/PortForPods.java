package dev.podpool.testbed.ci;

import dev.podpool.testbed.Child;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Lets the pods of a {@code dev/cluster}, which have no route to the host, reach one port of the host's loopback. */
public final class PortForPods implements AutoCloseable {
    private static final String NODE = "10.87.0.1";

    private final Scratch logs = new Scratch();
    private final Path socket;
    private final int nodePort;
    private final List<Child> relays;

    /** The two relays meet at a socket file in the cluster's folder, which the node sees as /run/cluster. */
    public PortForPods(Cluster cluster, int port) {
        Path folder = cluster.kubeconfig().resolveSibling("");
        socket = folder.resolve("relay-" + port + ".sock");
        // The node's own connections use the ports from 32768 on.
        nodePort = 10_000 + port % 20_000;
        relays = List.of(
                relay(Programs.withTools(
                        List.of("kubernetes"),
                        "socat",
                        "UNIX-LISTEN:" + socket + ",fork,unlink-early,backlog=256",
                        "TCP:127.0.0.1:" + port + ",nodelay")),
                relay(List.of(
                        Programs.home().resolve("dev/cluster").toString(),
                        "--name",
                        folder.getFileName().toString(),
                        "enter",
                        "socat",
                        "TCP-LISTEN:" + nodePort + ",bind=" + NODE + ",fork,reuseaddr,nodelay,backlog=256",
                        "UNIX:/run/cluster/" + socket.getFileName())));
    }

    private Child relay(List<String> command) {
        return new Child(command, Map.of(), logs.resolve("relay.log"));
    }

    public String url() {
        return "http://" + NODE + ":" + nodePort;
    }

    @Override
    public void close() {
        for (Child relay : relays) {
            ProcessHandle.of(relay.pid())
                    .ifPresent(process -> process.descendants().forEach(ProcessHandle::destroy));
            relay.close();
        }
        socket.toFile().delete();
        logs.close();
    }
}
