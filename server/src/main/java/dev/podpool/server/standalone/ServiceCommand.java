package dev.podpool.server.standalone;

import dev.podpool.launcher.LauncherService;
import dev.podpool.operator.OperatorSettings;
import dev.podpool.operator.ZuulOperator;
import dev.podpool.reconciler.ReconcilerService;
import dev.podpool.request.RequestService;
import dev.podpool.runtime.Daemon;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceContext;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

/** Starts one service as a process of its own. */
@Command(footer = "%nSettings are environment variables, such as PODPOOL_KAFKA_BOOTSTRAP_SERVERS.")
public abstract class ServiceCommand implements Callable<Integer> {
    abstract Service start(ServiceSettings settings, PrometheusMeterRegistry metrics);

    @Override
    public Integer call() throws InterruptedException {
        Daemon.run(settings -> start(settings, new PrometheusMeterRegistry(PrometheusConfig.DEFAULT)));
        return 0;
    }

    /** These roles, and the operator's if {@code PODPOOL_OPERATOR} switches it on. */
    static List<String> withOperatorIfOn(ServiceSettings settings, String... roles) {
        boolean on = settings.as(OperatorSettings.class).operator();
        return Stream.concat(Stream.of(roles), on ? Stream.of(Role.OPERATOR) : Stream.empty())
                .toList();
    }

    @Command(description = "Serve the allocator, the HTTP API and Zuul.")
    public static final class RequestServiceCommand extends ServiceCommand {
        @Override
        Service start(ServiceSettings settings, PrometheusMeterRegistry metrics) {
            var service = RequestService.start(settings, metrics);
            LoggerFactory.getLogger(RequestService.class).info("Serving on {}", service.url());
            return service;
        }
    }

    @Command(description = "Make and delete pods.")
    public static final class LauncherCommand extends ServiceCommand {
        @Override
        Service start(ServiceSettings settings, PrometheusMeterRegistry metrics) {
            var unused = CompletableFuture.runAsync(LauncherService::warmUp);
            ServiceSettings own = LauncherService.withLastingId(settings);
            return new ServiceContext(own, metrics, LauncherService.PORT, Map.of(), List.of(Role.LAUNCHER)).start();
        }
    }

    @Command(description = "Publish the config, and act on it.")
    public static final class ReconcilerCommand extends ServiceCommand {
        @Override
        Service start(ServiceSettings settings, PrometheusMeterRegistry metrics) {
            var roles = withOperatorIfOn(settings, Role.RECONCILER);
            return new ServiceContext(settings, metrics, ReconcilerService.PORT, Map.of(), roles).start();
        }
    }

    @Command(
            description = "Serve Zuul resources, and nothing else. It needs no Kafka.",
            footer = "%nSettings are environment variables, such as PODPOOL_OPERATOR_NAMESPACES.")
    public static final class OperatorCommand extends ServiceCommand {
        @Override
        Service start(ServiceSettings settings, PrometheusMeterRegistry metrics) {
            return new ServiceContext(settings, metrics, ZuulOperator.PORT, Map.of(), List.of(Role.OPERATOR)).start();
        }
    }
}
