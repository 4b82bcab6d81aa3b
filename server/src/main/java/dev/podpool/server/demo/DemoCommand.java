package dev.podpool.server.demo;

import dev.podpool.cli.Podpool;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.Standalone;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Sets up a throw-away installation for the {@link Tour}, and removes it afterwards. */
@Command(
        description = "Get pods, use one and clean up, in a new namespace.",
        footer = "%nIn the source folder, a demo without options starts a throw-away cluster.")
public final class DemoCommand implements Callable<Integer> {
    private static final String CONFIG = """
            providers:
              - name: demo
                driver: openshiftpods
                context: "%(NODEPOOL_CONTEXT)"
                max-pods: 2
                pools:
                  - name: "%(NODEPOOL_NAMESPACE)"
                    labels:
                      - name: builder
                        image: "%(NODEPOOL_IMAGE)"
                        volume-claims:
                          - {name: work, mount-path: /work, size: 1Gi}
            """;

    @Spec
    CommandSpec spec;

    @Option(names = "--context", required = true, paramLabel = "NAME", description = "From your kubeconfig.")
    String context;

    @Option(names = "--image", description = "Any image with a shell. Default: ${DEFAULT-VALUE}.")
    String image = "docker.io/library/busybox:1.37";

    @Override
    public Integer call() throws IOException {
        System.getProperties().putIfAbsent("PODPOOL_LOG_LEVEL", "WARN");
        System.getProperties().putIfAbsent("PODPOOL_LIBRARY_LOG_LEVEL", "ERROR");
        var given = new ServiceSettings(Podpool.environment(spec).variables());
        var tour = new Tour(spec.commandLine().getOut());
        try (KubernetesClient cluster = new Clusters(given).connect(context)) {
            String namespace = newNamespace(cluster);
            Path folder = Files.createTempDirectory("podpool-demo-");
            try {
                tour.say("Starting Kafka and the three services, with max-pods: 2 in namespace " + namespace);
                ServiceSettings settings = given.with("PODPOOL_HTTP_PORT", "0")
                        .with(
                                "PODPOOL_CONFIG",
                                Files.writeString(folder.resolve("nodepool.yaml"), CONFIG)
                                        .toString())
                        .with("NODEPOOL_CONTEXT", context)
                        .with("NODEPOOL_NAMESPACE", namespace)
                        .with("NODEPOOL_IMAGE", image);
                try (var podpool = Standalone.start(settings, folder.resolve("data"), 0)) {
                    tour.run(podpool.kafka(), cluster, namespace);
                }
            } finally {
                cluster.namespaces().withName(namespace).delete();
                Utils.delete(folder.toFile());
            }
        }
        tour.say("Removed everything that the demo made");
        return 0;
    }

    private static String newNamespace(KubernetesClient cluster) {
        String name = cluster.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withGenerateName("podpool-demo-")
                        .endMetadata()
                        .build())
                .create()
                .getMetadata()
                .getName();
        // Admission refuses pods until the controller manager has made this account.
        cluster.serviceAccounts()
                .inNamespace(name)
                .withName("default")
                .waitUntilCondition(Objects::nonNull, 2, TimeUnit.MINUTES);
        return name;
    }
}
