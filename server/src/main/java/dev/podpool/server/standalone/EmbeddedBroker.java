package dev.podpool.server.standalone;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A one-node KRaft cluster in this JVM, listening on loopback only. */
public final class EmbeddedBroker implements AutoCloseable {
    public static final String FLUSH_AFTER_RECORDS = "log.flush.interval.messages";

    private static final int FIRST_PORT = 12_000;
    private static final int PORTS = 17_000;
    private static final AtomicInteger NEXT_PORT = new AtomicInteger(new SecureRandom().nextInt(PORTS));
    private static final String CONTROLLER = "CONTROLLER";

    private final KafkaRaftServer server;
    private final int port;

    /** Opens the data in {@code folder}, or starts afresh. Port 0 picks a free one. */
    public EmbeddedBroker(Path folder, int port) {
        this(folder, port, Map.of());
    }

    /** As above, with broker settings that replace the built-in ones. */
    public EmbeddedBroker(Path folder, int port, Map<String, String> overrides) {
        this.port = port == 0 ? freePort() : port;
        var settings = settings(folder, freePort());
        settings.putAll(overrides);
        if (!Files.exists(folder.resolve("meta.properties"))) {
            format(folder);
        }
        server = new KafkaRaftServer(new KafkaConfig(settings, false), Time.SYSTEM);
        server.startup();
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    private Map<String, String> settings(Path folder, int controllerPort) {
        Map<String, String> settings = new HashMap<>();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("log.dirs", folder.toString());
        settings.put("listeners", "PLAINTEXT://%s,%s://127.0.0.1:%d".formatted(address(), CONTROLLER, controllerPort));
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("controller.quorum.voters", "1@127.0.0.1:" + controllerPort);
        settings.put("auto.create.topics.enable", "false");
        for (String internal : List.of("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")) {
            settings.put(internal + ".replication.factor", "1");
            settings.put(internal + ".num.partitions", "1");
        }
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("share.coordinator.state.topic.min.isr", "1");

        // No second broker has a copy, so each write is on the disk before it is acknowledged or read.
        settings.put(FLUSH_AFTER_RECORDS, "1");

        // Nobody else is there to wait for.
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("group.coordinator.append.linger.ms", "0");
        settings.put("controller.quorum.append.linger.ms", "0");
        // A transaction that follows hard on the last must wait for its markers, by default in steps of 20 ms.
        settings.put("add.partitions.to.txn.retry.backoff.ms", "1");
        settings.put("controller.quorum.election.timeout.ms", "100");
        settings.put("controlled.shutdown.enable", "false");
        settings.put("metadata.max.idle.interval.ms", "0");
        // After a kill, the controller lets this broker back in only when its old session has ended.
        settings.put("broker.heartbeat.interval.ms", "500");
        settings.put("broker.session.timeout.ms", "2000");
        settings.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "1000");

        settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(16 << 20));
        settings.put("num.network.threads", "2");
        settings.put("num.io.threads", "2");
        settings.put("background.threads", "2");
        settings.put("group.coordinator.threads", "1");
        settings.put("metric.reporters", "");
        return settings;
    }

    private static void format(Path folder) {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                    .setNodeId(1)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setControllerListenerName(CONTROLLER)
                    .setReleaseVersion(MetadataVersion.latestProduction())
                    .setMetadataLogDirectory(folder.toString())
                    .addDirectory(folder.toString())
                    .run();
        } catch (Exception e) {
            throw new IllegalStateException("cannot prepare " + folder + " for Kafka: " + e, e);
        }
    }

    /**
     * A loopback port that was free a moment ago. A port that the system picks could come twice in a row, or go to an
     * outgoing connection before it is used, so this counts through a range that the system leaves alone.
     */
    public static int freePort() {
        return IntStream.generate(() -> FIRST_PORT + Math.floorMod(NEXT_PORT.getAndIncrement(), PORTS))
                .limit(PORTS)
                .filter(EmbeddedBroker::isFree)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("no port on loopback is free"));
    }

    static boolean isFree(int port) {
        try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }
}
