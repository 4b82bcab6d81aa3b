package dev.podpool.runtime;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micronaut.context.ApplicationContext;
import io.micronaut.context.exceptions.BeanContextException;
import io.micronaut.http.annotation.Controller;
import io.micronaut.inject.qualifiers.Qualifiers;
import io.micronaut.runtime.server.EmbeddedServer;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/**
 * The Micronaut context and HTTP server of one process. Every bean that is a {@link Service} is started, counts for
 * {@code /ready} and {@code /health}, and is closed by its {@code @PreDestroy} before the beans that it uses.
 */
public final class ServiceContext implements Service {
    private final ApplicationContext context;
    private final String host;
    private final int port;
    private final List<CompletableFuture<Service>> services = new CopyOnWriteArrayList<>();
    private volatile boolean started;

    /**
     * Checks the settings, and does the part of the start that needs no Kafka. {@link #start} does the rest.
     *
     * @param properties more of Micronaut's own settings
     * @param roles names from {@link Role}
     */
    public ServiceContext(
            ServiceSettings settings,
            PrometheusMeterRegistry metrics,
            int defaultPort,
            Map<String, Object> properties,
            List<String> roles) {
        var declared = new DeclaredSettings(settings);
        declared.check();
        var process = settings.as(ProcessSettings.class);
        host = process.httpHost().orElse(ProcessSettings.LOOPBACK);
        port = process.httpPort().orElse(defaultPort);
        Map<String, Object> all = serverProperties();
        all.putAll(properties);
        context = DeclaredSettings.contextBuilder()
                .environments(roles.toArray(String[]::new))
                .propertySources(declared.properties())
                .properties(all)
                .singletons(settings, metrics)
                .start();
        context.registerSingleton(ServiceContext.class, this, null, false);
    }

    private Map<String, Object> serverProperties() {
        Map<String, Object> all = new HashMap<>();
        all.put("micronaut.server.host", host);
        all.put("micronaut.server.port", port);
        all.put("micronaut.server.ssl.port", port);
        all.put("micronaut.server.netty.parent.shutdown-quiet-period", "0s");
        all.put("micronaut.netty.event-loops.default.shutdown-quiet-period", "0s");
        all.put("micronaut.netty.event-loops.default.num-threads", 1);
        all.put("micronaut.security.enabled", false);
        all.put("endpoints.all.enabled", false);
        return all;
    }

    /** Adds a bean that only this process has. */
    public <T> ServiceContext with(Class<T> type, T bean) {
        context.registerSingleton(type, bean, null, false);
        return this;
    }

    /** Makes these beans now, so that their failure is the start's. If one fails, it closes the context. */
    public ServiceContext make(Class<?>... beans) {
        return orClose(() -> Stream.of(beans).forEach(context::getBean));
    }

    /** Starts the services side by side, and opens the port. If that fails, it closes what has started. */
    public ServiceContext start() {
        return orClose(() -> {
            context.getBeanDefinitions(Service.class).stream()
                    .filter(definition -> !ServiceContext.class.equals(definition.getBeanType()))
                    .forEach(definition -> services.add(ServiceGroup.inBackground(() -> context.getBean(definition))));
            var server = context.getBean(EmbeddedServer.class);
            // Left to the first call, these would be made on an event loop.
            context.getBean(MetricsText.class);
            context.getBeanDefinitions(Qualifiers.byStereotype(Controller.class))
                    .forEach(context::getBean);
            listen(server);
            services.forEach(ServiceGroup::result);
            started = true;
        });
    }

    private ServiceContext orClose(Runnable step) {
        try {
            step.run();
            return this;
        } catch (RuntimeException e) {
            close();
            throw withoutWiring(e);
        }
    }

    private void listen(EmbeddedServer server) {
        try {
            server.start();
        } catch (RuntimeException e) {
            Throwable cause = causes(e).reduce(e, (outer, inner) -> inner);
            throw new IllegalStateException("cannot serve on %s:%d: %s".formatted(host, port, cause.getMessage()), e);
        }
    }

    /** Micronaut wraps a bean's failure in a description of the wiring, while the failure is written for the user. */
    static RuntimeException withoutWiring(RuntimeException failure) {
        return causes(failure)
                .filter(cause -> cause instanceof RuntimeException && !(cause instanceof BeanContextException))
                .map(RuntimeException.class::cast)
                .findFirst()
                .orElse(failure);
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }

    /** With {@code PODPOOL_HTTP_PORT=0} this has the port that was picked. */
    public URI url() {
        var server = context.getBean(EmbeddedServer.class);
        String reached = host.matches("0\\.0\\.0\\.0|::") ? ProcessSettings.LOOPBACK : host;
        return URI.create("%s://%s:%d"
                .formatted(
                        server.getScheme(), reached.contains(":") ? "[" + reached + "]" : reached, server.getPort()));
    }

    @Override
    public boolean ready() {
        return started && services.stream().allMatch(service -> service.join().ready());
    }

    @Override
    public boolean healthy() {
        return !DeadThreads.any()
                && (!started
                        || services.stream().allMatch(service -> service.join().healthy()));
    }

    @Override
    public void close() {
        // A service that finished its start after the context had stopped would never be closed.
        services.forEach(service -> service.exceptionally(neverStarted -> this).join());
        if (context.isRunning()) {
            context.getActiveBeanRegistrations(EmbeddedServer.class).stream()
                    .map(server -> server.getBean())
                    .filter(EmbeddedServer::isRunning)
                    .forEach(EmbeddedServer::stop);
            context.close();
        }
    }
}
