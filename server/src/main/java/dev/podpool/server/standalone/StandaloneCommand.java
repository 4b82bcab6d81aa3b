package dev.podpool.server.standalone;

import dev.podpool.cli.Environment;
import dev.podpool.cli.client.LocalServer;
import dev.podpool.runtime.Daemon;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Serve: a Kafka broker and all three services in one process.")
public final class StandaloneCommand implements Callable<Integer> {
    private static final int KAFKA_PORT = 9092;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "PATH",
            description = "A nodepool.yaml, or a folder of them, to watch. Without it, use config-apply.")
    @Nullable
    Path config;

    @Option(
            names = {"-s", "--secure"},
            paramLabel = "FILE",
            description = "Nodepool's secure file.")
    @Nullable
    Path secure;

    @Option(names = "--data", paramLabel = "DIR", description = "Where state and secrets are kept. Default: ./data")
    Path data = Path.of("data");

    @Option(names = "--port", paramLabel = "PORT", description = "For HTTP. Default: webapp.port, else 8005.")
    @Nullable
    Integer port;

    @Option(
            names = "--kafka-port",
            paramLabel = "PORT",
            description = "For Kafka, on loopback. Default: 9092, or any port if that is taken.")
    @Nullable
    Integer kafkaPort;

    @Option(names = "--operator", description = "Also serve Zuul resources.")
    boolean operator;

    @Override
    public Integer call() throws InterruptedException {
        Daemon.run(this::start);
        return 0;
    }

    private Service start(ServiceSettings environment) {
        ServiceSettings settings = override(environment, "PODPOOL_CONFIG", config);
        settings = override(settings, "PODPOOL_SECURE_CONFIG", secure);
        settings = override(settings, "PODPOOL_HTTP_PORT", port);
        settings = override(settings, "PODPOOL_OPERATOR", operator ? "true" : null);
        int brokerPort = kafkaPort != null ? kafkaPort : EmbeddedBroker.isFree(KAFKA_PORT) ? KAFKA_PORT : 0;
        var standalone = Standalone.start(settings, data, brokerPort);

        Logger log = LoggerFactory.getLogger(Standalone.class);
        try {
            new LocalServer(standalone.url(), standalone.adminTokenFile())
                    .announce(new Environment(settings.environment()));
        } catch (IOException e) {
            log.info("Client commands will need PODPOOL_URL and PODPOOL_TOKEN, because of {}", e.toString());
        }
        if (settings.get("PODPOOL_CONFIG").isEmpty()) {
            log.info("No config is watched; publish one with 'podpool config-apply'");
        }
        sayWhenReady(standalone, log);
        return standalone;
    }

    private static ServiceSettings override(ServiceSettings settings, String name, @Nullable Object value) {
        return value == null ? settings : settings.with(name, value.toString());
    }

    private static void sayWhenReady(Standalone standalone, Logger log) {
        if (standalone.ready()) {
            log.info(
                    "Ready on {} with the admin token in {}, and Kafka on {} with the login in {}",
                    standalone.url(),
                    standalone.adminTokenFile(),
                    standalone.kafka().servers(),
                    standalone.clientProperties());
        } else {
            CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS).execute(() -> sayWhenReady(standalone, log));
        }
    }
}
