package dev.podpool.server.install;

import dev.podpool.cli.Output;
import dev.podpool.formats.KubernetesNames;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.KubeContext;
import dev.podpool.server.install.InstallOptions.InstallOutcome;
import dev.podpool.server.standalone.DataFolder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Remove an installation's nodes from a cluster, and what podpool init made there.",
        footer = "%nStop podpool first. It shows what it would delete, and asks. It refuses while nodes are in use.")
public final class UninstallCommand implements Callable<Integer> {
    private static final String STILL_RUNNING = "podpool is still at work in this cluster; stop it, and try again";

    @Mixin
    InstallOptions options;

    @Mixin
    Output output;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The data folder of podpool standalone. Default: ./data")
    Path data = Path.of("data");

    @Option(
            names = "--installation",
            paramLabel = "ID",
            description = "The id in its pods' label podpool.dev/installation. Default: the data folder's.")
    Optional<String> givenId = Optional.empty();

    @Override
    public Integer call() throws IOException {
        Optional<String> ofFolder = DataFolder.installationIn(data);
        Optional<String> id = givenId.or(() -> ofFolder);
        if (!id.orElse("0").matches("[a-z0-9]{1,63}") || !KubernetesNames.isDnsLabel(options.namespace)) {
            throw new IllegalArgumentException("--installation must be an id such as k3x9ab2c, and --namespace a name");
        }
        var clusters = new Clusters(options.settings());
        try (KubernetesClient admin = clusters.connect(options.context)) {
            RemovalPlan plan = safePlan(admin, id);
            if (!options.dryRun && id.equals(ofFolder) && DataFolder.isInUse(data)) {
                throw new IllegalStateException("podpool standalone is running on " + data + "; stop it first");
            }
            KubeContext context = clusters.context(options.context);
            if (plan.steps().isEmpty()) {
                output.print(
                        new InstallOutcome(true, plan.steps()),
                        () -> "There is nothing to remove at " + context.server() + "."
                                + (id.isEmpty() ? " To look for nodes too, give --data or --installation." : ""));
            } else if (options.confirm(
                    "In context %s, at %s:".formatted(context.name(), context.server()), plan.steps(), output)) {
                remove(admin, id, plan);
            }
            return 0;
        } catch (KubernetesClientException e) {
            throw new IllegalStateException(
                    e.getCode() == HttpURLConnection.HTTP_CONFLICT
                            ? STILL_RUNNING
                            : "cannot clear the cluster of the " + Clusters.describe(options.context) + ": "
                                    + Clusters.reason(e),
                    e);
        }
    }

    private RemovalPlan safePlan(KubernetesClient admin, Optional<String> id) {
        RemovalPlan plan = RemovalPlan.read(admin, id, options.namespace);
        if (id.isEmpty() && !plan.others().isEmpty()) {
            throw new IllegalStateException(
                    "the pools have nodes of %s, and %s names no installation; give --data or --installation"
                            .formatted(plan.others(), data));
        }
        if (!plan.inUse().isEmpty()) {
            plan.inUse().forEach(node -> output.note("in use: " + node));
            throw new IllegalStateException(
                    "nodes are in use, so nothing was changed; let their jobs end, or remove them with podpool delete");
        }
        return plan;
    }

    /** The cluster is read again, since the question may have waited for its answer. */
    private void remove(KubernetesClient admin, Optional<String> id, RemovalPlan shown) {
        RemovalPlan plan = safePlan(admin, id);
        if (!shown.steps().containsAll(plan.steps())) {
            throw new IllegalStateException(STILL_RUNNING);
        }
        for (HasMetadata node : plan.nodes()) {
            // A node that has been handed to a job since it was read has another version, and stays.
            admin.resource(node).lockResourceVersion().delete();
        }
        if (!RemovalPlan.read(admin, id, options.namespace).nodes().isEmpty()) {
            throw new IllegalStateException(STILL_RUNNING);
        }
        plan.rest().forEach(object -> admin.resource(object).delete());
        output.print(
                new InstallOutcome(true, plan.steps()),
                () ->
                        "Done. The cluster finishes deleting in the background. Your files and data folder are left to you.");
    }
}
