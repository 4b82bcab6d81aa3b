package dev.podpool.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real Kubernetes cluster. Closing it, which the JVM's exit also does, removes what was made through it, and stops
 * the cluster only if it was started here.
 */
public final class Cluster implements AutoCloseable {
    private static final String IMAGE = "localhost/podpool/busybox:latest";

    private static @Nullable Cluster shared;

    private final Path kubeconfig;
    private final String context;
    private final String instance;
    private final KubernetesClient admin;
    private final Deque<Runnable> cleanups = new ConcurrentLinkedDeque<>();

    private Cluster(String instance, String kubeconfig) {
        this.instance = instance;
        this.kubeconfig = Path.of(kubeconfig);
        Config config = Config.fromKubeconfig(this.kubeconfig.toFile());
        this.context = config.getCurrentContext().getName();
        this.admin = new KubernetesClientBuilder().withConfig(config).build();
        cleanups.push(admin::close);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "cluster-cleanup"));
    }

    /**
     * The default {@code dev/cluster} if it is up, and otherwise one that lasts as long as this build. All the JVMs
     * that Maven starts for tests share it. Callers leave it open.
     */
    public static synchronized Cluster shared() {
        if (shared == null) {
            try {
                shared = new Cluster("default", dev("default", List.of("kubeconfig")));
            } catch (Programs.Failed notUp) {
                // A name of its own, since another process could come to rely on a default cluster that then stops.
                long owner = build().pid();
                shared = up("shared-" + owner, owner);
            }
        }
        return shared;
    }

    /** A private cluster, for faults and settings of its own. The options are those of {@code dev/cluster up}. */
    public static Cluster start(String... options) {
        String name = unique("run");
        Cluster cluster = up(name, ProcessHandle.current().pid(), options);
        cluster.cleanups.addLast(() -> dev(name, List.of("down")));
        return cluster;
    }

    private static Cluster up(String name, long owner, String... options) {
        var up = new ArrayList<>(List.of("up", "--owner", Long.toString(owner)));
        up.addAll(List.of(options));
        return new Cluster(name, dev(name, up));
    }

    /** Maven, if it started this JVM, and otherwise this JVM. */
    private static ProcessHandle build() {
        return Stream.iterate(ProcessHandle.current(), Objects::nonNull, process -> process.parent()
                        .orElse(null))
                .filter(process -> process.info().commandLine().orElse("").contains("plexus.classworlds"))
                .findFirst()
                .orElse(ProcessHandle.current());
    }

    /** The administrator's kubeconfig. */
    public Path kubeconfig() {
        return kubeconfig;
    }

    /** The context to use, in {@link #kubeconfig} and in those of {@link #kubeconfigFor}. */
    public String context() {
        return context;
    }

    /** A busybox image. It is on the node already. */
    public String image() {
        return IMAGE;
    }

    public KubernetesClient admin() {
        return admin;
    }

    /** Makes a namespace that is ready for pods, and returns its name. */
    public String newNamespace(String prefix) {
        String name = unique(prefix);
        admin.resource(new NamespaceBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .endMetadata()
                        .build())
                .create();
        cleanups.push(() -> admin.namespaces().withName(name).delete());
        // Admission refuses pods until the controller manager has made this account.
        admin.serviceAccounts().inNamespace(name).withName("default").waitUntilCondition(Objects::nonNull, 2, MINUTES);
        return name;
    }

    /** An RBAC rule from comma-separated lists, as in {@code rule("", "pods,pods/exec", "get,create")}. */
    public static PolicyRule rule(String apiGroup, String resources, String verbs) {
        return new PolicyRuleBuilder()
                .withApiGroups(apiGroup)
                .withResources(resources.split(", *"))
                .withVerbs(verbs.split(", *"))
                .build();
    }

    /** The kubeconfig of a new service account that has these rights in this namespace, and no others. */
    public Path kubeconfigFor(String namespace, PolicyRule... rules) {
        return kubeconfigFor(namespace, List.of(rules), List.of());
    }

    /** The same, with rights throughout the cluster too. */
    public Path kubeconfigFor(String namespace, List<PolicyRule> inNamespace, List<PolicyRule> clusterWide) {
        var account = new Account(admin, namespace, unique("account"));
        account.create(inNamespace, clusterWide);
        return privateFile(account.kubeconfig(context));
    }

    /** Runs a command in a pod and returns its standard output as it is. Fails unless the command ends with 0. */
    public String exec(String namespace, String pod, String... command) {
        var output = new ByteArrayOutputStream();
        var errors = new ByteArrayOutputStream();
        try (var session = admin.pods()
                .inNamespace(namespace)
                .withName(pod)
                .writingOutput(output)
                .writingError(errors)
                .exec(command)) {
            Integer status = session.exitCode().orTimeout(2, MINUTES).join();
            if (!Objects.equals(status, 0)) {
                throw new Programs.Failed("%s in pod %s ended with %s: %s"
                        .formatted(List.of(command), pod, status, errors.toString(UTF_8)));
            }
            return output.toString(UTF_8);
        }
    }

    /** Kills the API server, and returns when it serves again on the same port. */
    public void restartApi(Duration outage) {
        dev("restart-api", Double.toString(outage.toMillis() / 1000.0));
    }

    /** Runs a command of {@code dev/cluster} on this cluster, and returns what it prints. */
    public String dev(String... arguments) {
        return dev(instance, List.of(arguments));
    }

    private static String dev(String instance, List<String> arguments) {
        var command = new ArrayList<>(List.of(Programs.script("cluster"), "--name", instance));
        command.addAll(arguments);
        return Programs.run(command);
    }

    private static String unique(String prefix) {
        return prefix + "-" + UUID.randomUUID().toString().substring(0, 8);
    }

    private Path privateFile(String text) {
        try {
            Path file = Files.writeString(Files.createTempFile("podpool-", ".kubeconfig"), text);
            cleanups.push(() -> file.toFile().delete());
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Undoes things in the reverse of their order. A step that fails does not keep the later ones from running. */
    @Override
    public synchronized void close() {
        RuntimeException failure = null;
        for (Runnable cleanup = cleanups.poll(); cleanup != null; cleanup = cleanups.poll()) {
            try {
                cleanup.run();
            } catch (RuntimeException e) {
                failure = failure == null ? e : failure;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
