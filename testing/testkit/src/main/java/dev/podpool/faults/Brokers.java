package dev.podpool.faults;

import dev.podpool.kafka.Kafka;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Child;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Scratch;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.common.Uuid;

/** A Kafka cluster of three processes, with stock timeouts. */
final class Brokers implements AutoCloseable {
    final List<Child> all = new ArrayList<>();
    private final List<Integer> ports = freePorts();

    Brokers(Scratch folder, Path logs) {
        List<Integer> controllers = freePorts();
        String clusterId = Uuid.randomUuid().toString();
        String voters = IntStream.range(0, 3)
                .mapToObj(id -> id + "@127.0.0.1:" + controllers.get(id))
                .collect(Collectors.joining(","));
        for (int id = 0; id < 3; id++) {
            String settings = folder.write("broker-" + id + ".properties", """
                    process.roles=broker,controller
                    node.id=%d
                    log.dirs=%s
                    listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
                    controller.listener.names=CONTROLLER
                    controller.quorum.voters=%s
                    offsets.topic.num.partitions=3
                    transaction.state.log.num.partitions=3
                    log.cleaner.dedupe.buffer.size=16777216
                    """.formatted(
                                    id, folder.resolve("broker-" + id), ports.get(id), controllers.get(id), voters))
                    .toString();
            StorageTool.execute(
                    new String[] {"format", "--cluster-id", clusterId, "--config", settings},
                    new PrintStream(OutputStream.nullOutputStream()));
            all.add(new Child(
                    List.of(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx512m",
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1",
                            "-Dlogback.configurationFile=dev/podpool/runtime/logback.xml",
                            "-cp",
                            System.getProperty("java.class.path"),
                            "kafka.Kafka",
                            settings),
                    Map.of(),
                    logs.resolve("broker-" + id + ".log")));
        }
    }

    private static List<Integer> freePorts() {
        return Stream.generate(EmbeddedBroker::freePort).distinct().limit(3).toList();
    }

    String addresses() {
        return ports.stream().map(port -> "127.0.0.1:" + port).collect(Collectors.joining(","));
    }

    /** Waits until all three are up and every partition has all its replicas, so that one more may fail. */
    void awaitWhole() {
        try (Admin admin = Kafka.at(addresses()).admin()) {
            Installation.eventually()
                    .pollInterval(Duration.ofMillis(250))
                    .ignoreExceptions()
                    .until(() -> {
                        var topics = admin.listTopics(new ListTopicsOptions().listInternal(true))
                                .names()
                                .get(5, TimeUnit.SECONDS);
                        return admin.describeCluster()
                                                .nodes()
                                                .get(5, TimeUnit.SECONDS)
                                                .size()
                                        == 3
                                && admin
                                        .describeTopics(topics)
                                        .allTopicNames()
                                        .get(5, TimeUnit.SECONDS)
                                        .values()
                                        .stream()
                                        .flatMap(topic -> topic.partitions().stream())
                                        .allMatch(partition -> partition.isr().size() == 3);
                    });
        }
    }

    @Override
    public void close() {
        all.forEach(Child::close);
    }
}
