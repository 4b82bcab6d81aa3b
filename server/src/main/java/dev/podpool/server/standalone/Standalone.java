package dev.podpool.server.standalone;

import static dev.podpool.runtime.ServiceGroup.inBackground;
import static dev.podpool.runtime.ServiceGroup.result;

import dev.podpool.config.ConfigLoader;
import dev.podpool.config.InvalidConfigException;
import dev.podpool.config.LoadedConfig.Webapp;
import dev.podpool.kafka.Kafka;
import dev.podpool.launcher.LauncherService;
import dev.podpool.reconciler.ReconcilerSettings;
import dev.podpool.request.RequestService;
import dev.podpool.request.RequestSettings;
import dev.podpool.request.access.Secrets;
import dev.podpool.request.http.HttpApi;
import dev.podpool.request.streams.AllocatorService;
import dev.podpool.runtime.ConfigListener;
import dev.podpool.runtime.ProcessSettings;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceContext;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micronaut.runtime.server.EmbeddedServer;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Kafka broker and all three services in this JVM. They still talk only through Kafka. */
public final class Standalone implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(Standalone.class);
    private static final String LAST_ADDRESS = "http-address";

    private final DataFolder data;
    private final ServiceSettings settings;
    private final BrokerLogin login;
    private final CompletableFuture<EmbeddedBroker> broker;
    private final ServiceContext services;

    /**
     * Returns once everything runs, which is a little before it is {@link #ready}.
     *
     * @param settings as for the services, such as {@code PODPOOL_CONFIG} and {@code KUBECONFIG}
     * @param kafkaPort where outside producers find the broker on loopback; 0 picks a free one
     */
    public static Standalone start(ServiceSettings settings, Path data, int kafkaPort) {
        return new Standalone(settings, new DataFolder(data), kafkaPort);
    }

    private Standalone(ServiceSettings given, DataFolder data, int kafkaPort) {
        this.data = data;
        int port = kafkaPort == 0 ? EmbeddedBroker.freePort() : kafkaPort;
        // ServiceSettings for some other Kafka would keep the services from this one.
        var environment = new HashMap<>(given.environment());
        environment.keySet().removeIf(name -> name.matches("PODPOOL_(KAFKA_.*|CLIENT_PROPERTIES)"));
        Path allocator = data.path().resolve("allocator");
        settings = new ServiceSettings(environment)
                .with("PODPOOL_CLIENT_PROPERTIES", clientProperties().toString())
                .with("PODPOOL_STATE_DIR", allocator.toString())
                .with("PODPOOL_INSTANCE_ID", "standalone")
                .with(
                        Secrets.SETTING,
                        given.get(Secrets.SETTING).orElse(data.path().toString()));
        try {
            login = new BrokerLogin(data, port, environment);
            CrashRecovery.resetAllocator(data, allocator.resolve(AllocatorService.applicationId(kafka())));
        } catch (RuntimeException e) {
            data.close();
            throw e;
        }
        broker = inBackground(() -> {
            if (!EmbeddedBroker.isFree(port)) {
                throw new IllegalStateException("Kafka cannot listen on port " + port + "; give another --kafka-port");
            }
            login.announce();
            return new EmbeddedBroker(data.path().resolve("kafka"), port, login.brokerSettings());
        });
        try {
            services = startServices();
        } catch (RuntimeException e) {
            closeBroker();
            throw e;
        }
    }

    private ServiceContext startServices() {
        var unused = CompletableFuture.runAsync(LauncherService::warmUp);
        Webapp webapp = webapp();
        var process = settings.as(ProcessSettings.class);
        String host = process.httpHost().or(webapp::listenAddress).orElse(ProcessSettings.LOOPBACK);
        int port = process.httpPort().or(webapp::port).orElse(HttpApi.DEFAULT_PORT);
        var context = RequestService.prepare(
                        settings.with("PODPOOL_HTTP_HOST", host).with("PODPOOL_HTTP_PORT", String.valueOf(port)),
                        new PrometheusMeterRegistry(PrometheusConfig.DEFAULT),
                        ServiceCommand.withOperatorIfOn(settings, Role.REQUEST, Role.LAUNCHER, Role.RECONCILER))
                .with(ConfigListener.class, data.installationNote())
                .make(EmbeddedServer.class);
        try {
            result(broker);
            CrashRecovery.abortHangingTransactions(kafka());
            context.start();
            data.write(LAST_ADDRESS, host + " " + port);
            return context;
        } catch (RuntimeException e) {
            context.close();
            throw e;
        }
    }

    /** A mistake in the config must not keep an installation down: the last good one is still in Kafka. */
    private Webapp webapp() {
        var files = settings.as(ReconcilerSettings.class);
        try {
            return files.config()
                    .map(path -> ConfigLoader.load(path, files.secureConfig(), settings.environment())
                            .webapp())
                    .orElse(new Webapp(Optional.empty(), Optional.empty()));
        } catch (InvalidConfigException e) {
            String[] last = data.read(LAST_ADDRESS)
                    .orElseThrow(() -> {
                        e.errors().forEach(error -> LOG.error("{}", error));
                        return new IllegalArgumentException("the config is not valid", e);
                    })
                    .split(" ");
            return new Webapp(Optional.of(Integer.valueOf(last[1])), Optional.of(last[0]));
        }
    }

    public URI url() {
        return services.url();
    }

    public Kafka kafka() {
        return settings.kafka();
    }

    /** The file with which a Kafka client gets into the broker. */
    public Path clientProperties() {
        return data.path().resolve(BrokerLogin.CLIENT_FILE);
    }

    public Path adminTokenFile() {
        return settings.as(RequestSettings.class).secrets().adminTokenFile().toAbsolutePath();
    }

    @Override
    public boolean ready() {
        return services.ready();
    }

    @Override
    public boolean healthy() {
        return services.healthy();
    }

    @Override
    public void close() {
        services.close();
        closeBroker();
    }

    private void closeBroker() {
        broker.thenAccept(EmbeddedBroker::close)
                .exceptionally(neverStarted -> null)
                .join();
        login.close();
        data.close();
    }
}
