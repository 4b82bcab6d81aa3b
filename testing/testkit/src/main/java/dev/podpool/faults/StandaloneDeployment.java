package dev.podpool.faults;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.podpool.kafka.Kafka;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceQuotaBuilder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** {@code podpool standalone} on a cluster with a real kubelet. Its one copy of the data can be damaged. */
final class StandaloneDeployment extends Deployment {
    /** Room for the probe's set of nodes and little more. */
    private static final String QUOTA_PODS = "10";

    private static final int MOST_BYTES_LOST = 20_000;

    private final Path data = folder.resolve("data");
    private final int kafkaPort = EmbeddedBroker.freePort();
    private final Replica standalone;

    StandaloneDeployment(int maxPods) throws IOException {
        super(maxPods);
        standalone = Replica.start(
                "standalone",
                commonSettings(),
                folder,
                logs,
                "standalone",
                "--data=" + data,
                "--kafka-port=" + kafkaPort);
        awaitWhole();
    }

    @Override
    public Kafka kafka() {
        return Kafka.at("127.0.0.1:" + kafkaPort);
    }

    @Override
    public Stream<Replica> replicas() {
        return Stream.of(standalone);
    }

    @Override
    List<Replica> frontDoors() {
        return List.of(standalone);
    }

    @Override
    Runnable inject(Fault fault, Random random, Load load, Auditor auditor) throws IOException {
        Runnable mend = () -> {};
        switch (fault) {
            case STANDALONE_RESTARTS ->
                load.runCommand(() -> {
                    standalone.process().kill();
                    standalone.process().start();
                });
            case KUBELET_RESTARTS -> load.runCommand(() -> cluster.dev("restart-kubelet"));
            case WRITES_ARE_LOST -> {
                mend = load.beginLongJob();
                standalone.process().kill();
                cutALog(random);
                startAfterLoss(load, auditor);
            }
            case DATA_IS_RESTORED -> {
                // A frozen process leaves its files as a snapshot of the disk would find them.
                standalone.process().signal("STOP");
                Programs.run(List.of(
                        "cp", "-a", data.toString(), folder.resolve("copy").toString()));
                standalone.process().signal("CONT");
                mend = load.beginLongJob();
                standalone.process().kill();
                folder.delete("data");
                Files.move(folder.resolve("copy"), data);
                startAfterLoss(load, auditor);
            }
            case QUOTA_IS_SET -> {
                var quota = cluster.admin()
                        .resource(new ResourceQuotaBuilder()
                                .withNewMetadata()
                                .withNamespace(namespace)
                                .withName("tight")
                                .endMetadata()
                                .withNewSpec()
                                .addToHard("pods", new Quantity(QUOTA_PODS))
                                .endSpec()
                                .build());
                quota.create();
                mend = quota::delete;
            }
            default -> throw new IllegalArgumentException(fault + " is for a replicated deployment");
        }
        return mend;
    }

    /** Cuts the end off the newest segment of one partition, and leaves the others as they are. */
    private void cutALog(Random random) throws IOException {
        List<Path> segments;
        try (var files = Files.walk(data.resolve("kafka"))) {
            segments = files.filter(file -> file.toString().matches(".*/kafka/podpool[^/]*/\\d+\\.log")
                            && file.toFile().length() > 0)
                    .sorted()
                    .toList();
        }
        Path partition = any(segments.stream().map(Path::getParent).distinct().toList(), random);
        Path newest = segments.stream()
                .filter(file -> file.startsWith(partition))
                .max(Path::compareTo)
                .orElseThrow();
        try (var log = FileChannel.open(newest, WRITE)) {
            log.truncate(Math.max(0, log.size() - 1 - random.nextInt(MOST_BYTES_LOST)));
        }
        System.out.println("Cut the end off " + data.relativize(newest));
    }

    private void startAfterLoss(Load load, Auditor auditor) {
        auditor.dataWasLost();
        load.dataWasLost();
        standalone.process().start();
    }
}
