package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;

import dev.podpool.client.Commands;
import dev.podpool.client.RefusedException;
import dev.podpool.config.ConfigLoader;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.kafka.Kafka;
import dev.podpool.request.RequestService;
import dev.podpool.request.access.Secrets;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Scratch;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Request services on a broker of their own, with no launcher: nodes are reserved, and then stay launching. */
final class Replicas implements AutoCloseable {
    private final Scratch folder = new Scratch();
    private final int kafkaPort = EmbeddedBroker.freePort();
    private final List<RequestService> services = new ArrayList<>();
    private long configVersion;
    private EmbeddedBroker broker = new EmbeddedBroker(folder.resolve("kafka"), kafkaPort);

    Http add(Map<String, String> settings) {
        var service = RequestService.start(
                new ServiceSettings(settings)
                        .with("PODPOOL_KAFKA_BOOTSTRAP_SERVERS", broker.address())
                        .with("PODPOOL_HTTP_PORT", settings.getOrDefault("PODPOOL_HTTP_PORT", "0"))
                        .with(
                                "PODPOOL_STATE_DIR",
                                folder.resolve("state-" + services.size()).toString())
                        .with(Secrets.SETTING, Doors.writeTokens(folder)),
                new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
        services.add(service);
        eventually().until(() -> services.stream().allMatch(RequestService::ready));
        return new Http(service.url(), Doors.ADMIN);
    }

    void configure(int maxPods) {
        configure("""
                providers:
                  - {name: east, driver: openshiftpods, context: none, max-pods: %d,
                     pools: [{name: ci, labels: [{name: fedora, image: none}]}]}
                """.formatted(maxPods));
    }

    void configure(String yaml) {
        var config = ConfigLoader.parse(yaml).config();
        try (var commands = new Commands(kafka())) {
            RefusedException.unlessDone(
                    get(commands.send(new ConfigChanged(configVersion++, ConfigSource.APPLIED, config, null))));
        }
    }

    Kafka kafka() {
        return Kafka.at(broker.address());
    }

    void withoutKafka(Runnable meanwhile) {
        broker.close();
        try {
            meanwhile.run();
        } finally {
            broker = new EmbeddedBroker(folder.resolve("kafka"), kafkaPort);
        }
    }

    void stopAll() {
        services.forEach(RequestService::close);
        services.clear();
    }

    @Override
    public void close() {
        stopAll();
        broker.close();
        folder.close();
    }
}
