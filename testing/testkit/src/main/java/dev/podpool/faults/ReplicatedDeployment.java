package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.kafka.Kafka;
import dev.podpool.testbed.Auditor;
import dev.podpool.testbed.Child;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/** Two of each service and three brokers, each a process, on a real API server with instant pods. */
public final class ReplicatedDeployment extends Deployment {
    private final Brokers brokers = new Brokers(folder, logs);
    private final List<Replica> allocators;
    private final List<Replica> launchers;
    private final List<Replica> reconcilers;

    public ReplicatedDeployment(int maxPods) throws IOException {
        super(maxPods, "--control-plane-only");
        Map<String, String> settings = new HashMap<>(commonSettings());
        settings.put("PODPOOL_KAFKA_BOOTSTRAP_SERVERS", brokers.addresses());
        brokers.awaitWhole();
        Function<String, List<Replica>> two = service -> Stream.of(1, 2)
                .map(number -> Replica.start(service + "-" + number, settings, folder, logs, service))
                .toList();
        allocators = two.apply("request-service");
        launchers = two.apply("launcher-service");
        reconcilers = two.apply("reconciler-service");
        awaitWhole();
    }

    @Override
    public Kafka kafka() {
        return Kafka.at(brokers.addresses());
    }

    @Override
    public Stream<Replica> replicas() {
        return Stream.of(allocators, launchers, reconcilers).flatMap(List::stream);
    }

    @Override
    List<Replica> frontDoors() {
        return allocators;
    }

    @Override
    Runnable inject(Fault fault, Random random, Load load, Auditor auditor) {
        Replica victim = victim(fault, random);
        Child process = victim.process();
        Runnable mend = () -> {};
        switch (fault) {
            case ALLOCATOR_RESTARTS, LAUNCHER_RESTARTS, RECONCILER_RESTARTS -> {
                process.kill();
                process.start();
            }
            case ALLOCATOR_LOSES_ITS_STATE -> {
                process.kill();
                folder.delete(victim.name());
                process.start();
            }
            case ALLOCATOR_DIES, LAUNCHER_DIES -> {
                process.kill();
                mend = process::start;
            }
            case ALLOCATOR_FREEZES, LAUNCHER_FREEZES, RECONCILER_FREEZES -> {
                process.signal("STOP");
                mend = () -> process.signal("CONT");
            }
            case BROKER_DIES -> {
                Child broker = any(brokers.all, random);
                broker.kill();
                mend = broker::start;
            }
            case KAFKA_STOPS -> {
                brokers.all.forEach(Child::kill);
                brokers.all.forEach(Child::start);
            }
            case API_SERVER_RESTARTS -> cluster.restartApi(Duration.ofSeconds(1));
            case PODS_ARE_DELETED -> {
                for (Pod pod :
                        cluster.admin().pods().inNamespace(namespace).list().getItems()) {
                    auditor.excuse(pod.getMetadata().getName());
                    cluster.admin().resource(pod).delete();
                }
            }
            default -> throw new IllegalArgumentException(fault + " is for standalone");
        }
        // A reconciler has work to lose only when the config changes.
        if (reconcilers.contains(victim)) {
            configure(2);
        }
        return mend;
    }

    private Replica victim(Fault fault, Random random) {
        return switch (fault) {
            case ALLOCATOR_RESTARTS, ALLOCATOR_DIES, ALLOCATOR_FREEZES, ALLOCATOR_LOSES_ITS_STATE ->
                eventually()
                        .until(
                                () -> allocators.stream()
                                        .filter(Replica::decides)
                                        .findAny(),
                                Optional::isPresent)
                        .orElseThrow();
            case RECONCILER_RESTARTS, RECONCILER_FREEZES -> any(reconcilers, random);
            default -> any(launchers, random);
        };
    }

    @Override
    void awaitWhole() {
        brokers.awaitWhole();
        super.awaitWhole();
    }

    @Override
    public void close() {
        brokers.close();
        super.close();
    }
}
