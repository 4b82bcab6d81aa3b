package dev.podpool.server.install;

import static dev.podpool.server.install.InstallOptions.MADE_BY_INIT;
import static dev.podpool.server.install.InstallOptions.describe;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.podpool.cli.Output;
import dev.podpool.client.Credential;
import dev.podpool.config.ConfigLoader;
import dev.podpool.formats.KubernetesNames;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.KubeContext;
import dev.podpool.kubernetes.Right;
import dev.podpool.server.install.InstallOptions.InstallOutcome;
import dev.podpool.server.install.InstallOptions.InstallStep;
import io.fabric8.kubernetes.api.model.AuthInfoBuilder;
import io.fabric8.kubernetes.api.model.ClusterBuilder;
import io.fabric8.kubernetes.api.model.ConfigBuilder;
import io.fabric8.kubernetes.api.model.ContextBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.KubernetesClientTimeoutException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Prepare a cluster: make an account with the least rights, its kubeconfig and a first config.",
        footer = "%nIt shows what it would make, and asks. It is safe to repeat, and then brings the roles up to date.")
public final class InitCommand implements Callable<Integer> {
    private static final String CONTEXT = "podpool";
    private static final int TOKEN_SECONDS = 60;
    private static final String CONFIG = """
            # docs/configuration.md describes every key. A running podpool takes up a change within a second.
            labels:
              - name: small
                min-ready: 1
            providers:
              - name: main
                driver: openshiftpods # Pods in the pool's namespace, on any Kubernetes.
                context: %s
                max-pods: 10
                pools:
                  - name: "%s"
                    labels:
                      - name: small
                        image: %s
                        cpu: 250m
                        memory: 256Mi
            """;

    @Mixin
    InstallOptions options;

    @Mixin
    Output output;

    @Option(names = "--pool", paramLabel = "NAME", description = "The jobs' namespace. Default: ${DEFAULT-VALUE}.")
    String pool = "podpool-jobs";

    @Option(names = "--image", paramLabel = "IMAGE", description = "Of the first label. Default: ${DEFAULT-VALUE}.")
    String image = "docker.io/library/debian:stable-slim";

    @Option(names = "--folder", paramLabel = "DIR", description = "Where the two files go. Default: the current one.")
    Path folder = Path.of("");

    /** @param action {@code create}, {@code update} or {@code keep} */
    private record Planned(String action, HasMetadata object) {}

    @Override
    public Integer call() throws IOException {
        if (!KubernetesNames.isDnsLabel(options.namespace) || !KubernetesNames.isDnsLabel(pool)) {
            throw new IllegalArgumentException("--namespace and --pool must be up to 63 of a-z, 0-9 and -");
        }
        if (pool.equals(options.namespace)) {
            throw new IllegalArgumentException(
                    "--pool must differ from --namespace, or a pod could mount podpool's token");
        }
        String config = CONFIG.formatted(CONTEXT, pool, new TextNode(image));
        ConfigLoader.parse(config);
        var clusters = new Clusters(options.settings());
        try (KubernetesClient admin = clusters.connect(options.context)) {
            init(clusters.context(options.context), admin, config);
            return 0;
        } catch (KubernetesClientException e) {
            throw new IllegalStateException(
                    "cannot prepare the cluster of the " + Clusters.describe(options.context) + ": "
                            + Clusters.reason(e),
                    e);
        }
    }

    private void init(KubeContext context, KubernetesClient admin, String config) throws IOException {
        boolean cordons = new Right("create", Right.RBAC, "clusterrolebindings", "").isHeldBy(admin, "");
        List<Planned> plan = AccountManifests.of(admin, options.namespace, pool, cordons).stream()
                .map(object -> plan(admin, object))
                .toList();
        Path kubeconfigFile = folder.resolve("podpool.kubeconfig");
        Path configFile = folder.resolve("nodepool.yaml");
        boolean hasConfig = Files.exists(configFile);
        refuseAnothers(kubeconfigFile, context);

        List<InstallStep> steps = new ArrayList<>();
        plan.forEach(planned -> steps.add(new InstallStep(planned.action(), describe(planned.object()))));
        if (!cordons) {
            steps.add(new InstallStep("skip", "the right to see cordoned hosts, which you may not grant"));
        }
        steps.add(new InstallStep("write", kubeconfigFile.toString()));
        steps.add(new InstallStep(hasConfig ? "keep" : "write", configFile.toString()));
        if (!options.confirm("In context %s, at %s:".formatted(context.name(), context.server()), steps, output)) {
            return;
        }
        Path draft = draftIn(folder.toAbsolutePath());
        try {
            for (Planned planned : plan) {
                switch (planned.action()) {
                    case "create" -> admin.resource(planned.object()).create();
                    case "update" -> admin.resource(planned.object()).update();
                    default -> {}
                }
            }
            Files.writeString(draft, kubeconfig(admin, context.credential(token(admin))));
            Files.move(draft, kubeconfigFile, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
        if (!hasConfig) {
            Files.writeString(configFile, config);
        }
        output.print(
                new InstallOutcome(true, steps), () -> """
                Done. Start podpool, and then run a first job from another terminal:
                  KUBECONFIG=%s podpool standalone -c %s
                  podpool run small -- uname -a""".formatted(forShell(kubeconfigFile), forShell(configFile)));
    }

    /** Only the roles that this command has made are changed. What else exists is someone's own, and stays as it is. */
    private Planned plan(KubernetesClient admin, HasMetadata wanted) {
        HasMetadata existing = admin.resource(wanted).get();
        if (existing == null) {
            return new Planned("create", wanted);
        }
        if (existing.isMarkedForDeletion()) {
            throw new IllegalStateException(describe(existing) + " is being deleted; try again when it is gone");
        }
        boolean outdated =
                options.namespace.equals(existing.getMetadata().getLabels().get(MADE_BY_INIT))
                        && !rules(existing).equals(rules(wanted));
        return new Planned(outdated ? "update" : "keep", wanted);
    }

    private static List<?> rules(HasMetadata object) {
        return object instanceof Role role
                ? role.getRules()
                : object instanceof ClusterRole role ? role.getRules() : List.of();
    }

    /** A podpool may be running on the file, and must not be led to another cluster or account. */
    private void refuseAnothers(Path file, KubeContext context) {
        if (file.toFile().length() > 0) {
            KubeContext there = new Clusters(options.settings().with("KUBECONFIG", file.toString())).context(CONTEXT);
            if (!there.server().equals(context.server()) || !there.userName().equals(user())) {
                throw new IllegalStateException(file + " is for another cluster or account; give another --folder");
            }
        }
    }

    /** Only its owner can read a temporary file. It is made first, so that a wrong folder leaves the cluster as it is. */
    private static Path draftIn(Path folder) {
        try {
            return Files.createTempFile(Files.createDirectories(folder), ".podpool", ".tmp");
        } catch (IOException e) {
            throw new IllegalStateException("cannot write in the folder " + folder, e);
        }
    }

    /** The cluster fills the secret with a token that lasts for as long as the secret does. */
    private String token(KubernetesClient admin) {
        try {
            Secret filled = admin.secrets()
                    .inNamespace(options.namespace)
                    .withName(AccountManifests.ACCOUNT + "-token")
                    .waitUntilCondition(
                            secret -> secret != null && secret.getData().containsKey("token"),
                            TOKEN_SECONDS,
                            TimeUnit.SECONDS);
            return new String(Base64.getDecoder().decode(filled.getData().get("token")), UTF_8);
        } catch (KubernetesClientTimeoutException e) {
            throw new IllegalStateException(
                    "the cluster has put no token into the secret within " + TOKEN_SECONDS
                            + " s; run podpool init again",
                    e);
        }
    }

    private String user() {
        return options.namespace + "/" + AccountManifests.ACCOUNT;
    }

    private String kubeconfig(KubernetesClient admin, Credential way) {
        var cluster = new ClusterBuilder()
                .withServer(way.server())
                .withCertificateAuthorityData(way.skipTls() ? null : way.certificateAuthority())
                .withInsecureSkipTlsVerify(way.skipTls())
                .withTlsServerName(way.tlsServerName())
                .withProxyUrl(way.proxyUrl());
        var context = new ContextBuilder().withCluster(CONTEXT).withUser(user()).withNamespace(pool);
        return admin.getKubernetesSerialization()
                .asYaml(new ConfigBuilder()
                        .withApiVersion("v1")
                        .withKind("Config")
                        .withCurrentContext(CONTEXT)
                        .addNewCluster()
                        .withName(CONTEXT)
                        .withCluster(cluster.build())
                        .endCluster()
                        .addNewUser()
                        .withName(user())
                        .withUser(new AuthInfoBuilder().withToken(way.token()).build())
                        .endUser()
                        .addNewContext()
                        .withName(CONTEXT)
                        .withContext(context.build())
                        .endContext()
                        .build());
    }

    private static String forShell(Path path) {
        String text = path.toString();
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
