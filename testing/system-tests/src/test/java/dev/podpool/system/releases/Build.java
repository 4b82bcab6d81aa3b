package dev.podpool.system.releases;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.launcher.LauncherService;
import dev.podpool.reconciler.ReconcilerService;
import dev.podpool.request.RequestService;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * One release's classes in a class loader of their own. It knows only its own schemas, as a process of that release would,
 * and shares Kafka's and Kubernetes' classes, which saves most of a start.
 */
final class Build extends URLClassLoader {
    /** @param inFront folders of classes that replace today's */
    Build(Path... inFront) {
        super(
                Stream.concat(
                                Stream.of(inFront),
                                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                        .map(Path::of))
                        .map(Build::urlOf)
                        .toArray(URL[]::new),
                Build.class.getClassLoader());
    }

    private static URL urlOf(Path entry) {
        try {
            return entry.toUri().toURL();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("dev.podpool.") && !name.startsWith("org.apache.avro.")) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded == null ? findClass(name) : loaded;
        }
    }

    /** Calls the method of {@link Inside} that has this name, in this build. */
    AutoCloseable run(String what, Map<String, String> variables) throws ReflectiveOperationException {
        return (AutoCloseable)
                loadClass(Inside.class.getName()).getMethod(what, Map.class).invoke(null, variables);
    }

    /** What can be run in a build. Each method returns when its work is ready or done. */
    public static final class Inside {
        private Inside() {}

        public static AutoCloseable requestService(Map<String, String> variables) {
            return whenReady(RequestService.start(
                    new ServiceSettings(variables), new PrometheusMeterRegistry(PrometheusConfig.DEFAULT)));
        }

        public static AutoCloseable launcher(Map<String, String> variables) {
            return whenReady(LauncherService.start(new ServiceSettings(variables), new SimpleMeterRegistry()));
        }

        public static AutoCloseable reconciler(Map<String, String> variables) {
            return whenReady(
                    ReconcilerService.start(new ServiceSettings(variables), new SimpleMeterRegistry(), List.of()));
        }

        private static Service whenReady(Service service) {
            eventually().until(service::ready);
            return service;
        }

        /** Gets a node, which it keeps until it is closed, and reports a phase of it that only the later release has. */
        public static AutoCloseable laterClient(Map<String, String> variables) throws Exception {
            Kafka kafka = new ServiceSettings(variables).kafka();
            var client = new PodpoolClient(kafka);
            RequestStatus status =
                    get(client.request(PodpoolClient.nodes("plain").build()));
            String node = status.getNodes().get(0).getId();
            var report = NodeStatus.newBuilder()
                    .setNodeId(node)
                    .setAttempt(1)
                    .setPhase(NodePhase.valueOf(LaterRelease.SYMBOL));
            try (var producer = kafka.producer()) {
                producer.send(new ProducerRecord<>(kafka.name(Topic.NODE_STATUS), node, report.build()))
                        .get();
            }
            return () -> {
                assertThat(get(client.release(status.getId())).getNodes())
                        .extracting(GrantedNode::getLost)
                        .containsOnlyNulls();
                client.close();
            };
        }
    }
}
