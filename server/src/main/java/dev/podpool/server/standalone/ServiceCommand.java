package dev.podpool.server.standalone;

import dev.podpool.launcher.LauncherService;
import dev.podpool.reconciler.ReconcilerService;
import dev.podpool.request.RequestService;
import dev.podpool.runtime.Daemon;
import dev.podpool.runtime.Probes;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Starts one service against an outside Kafka. */
@Command(footer = "%nSettings are environment variables, such as PODPOOL_KAFKA_BOOTSTRAP_SERVERS.")
public abstract class ServiceCommand implements Callable<Integer> {
    abstract void serve() throws Exception;

    @Override
    public Integer call() throws Exception {
        serve();
        return 0;
    }

    @Command(description = "Serve the allocator, the HTTP API and Zuul.")
    public static final class Requests extends ServiceCommand {
        @Override
        void serve() throws Exception {
            RequestService.main(new String[0]);
        }
    }

    @Command(description = "Make and delete pods.")
    public static final class Launcher extends ServiceCommand {
        @Override
        void serve() throws Exception {
            LauncherService.main(new String[0]);
        }
    }

    @Command(description = "Publish the config, and act on it.")
    public static final class Reconciler extends ServiceCommand {
        @Override
        void serve() throws Exception {
            Daemon.run(settings -> {
                var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
                var service = ReconcilerService.start(settings, metrics, Addons.start(settings, metrics));
                return new Probes(service, metrics::scrape, settings.host(), settings.port(8007));
            });
        }
    }
}
