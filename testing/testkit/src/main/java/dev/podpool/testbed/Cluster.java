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
import org.jspecify.annotations.Nullable;

/**
 * A real Kubernetes cluster. Closing it, which the JVM's exit also does, removes what was made through it, and stops
 * the cluster only if it was started here.
 */
public final class Cluster implements AutoCloseable {
    static final String LOCAL_IMAGE = "localhost/podpool/busybox:latest";
    static final String PUBLIC_IMAGE = "docker.io/library/busybox:1.37";

    private static @Nullable Cluster shared;

    private final Path kubeconfig;
    private final String context;
    private final String image;
    private final @Nullable String instance;
    private final KubernetesClient admin;
    private final Deque<Runnable> cleanups;

    private Cluster(Path kubeconfig, Config config, String image, @Nullable String instance, Deque<Runnable> cleanups) {
        this.kubeconfig = kubeconfig;
        this.context = config.getCurrentContext().getName();
        this.image = image;
        this.instance = instance;
        this.cleanups = cleanups;
        this.admin = new KubernetesClientBuilder().withConfig(config).build();
        cleanups.push(admin::close);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "cluster-cleanup"));
    }

    /** The one cluster of this JVM, as {@link #obtain} finds it. Callers leave it open. */
    public static synchronized Cluster shared() {
        if (shared == null) {
            shared = obtain();
        }
        return shared;
    }

    /** The default {@code dev/cluster} if it is up, else a new one, else k3s in Docker. Never the user's own. */
    public static Cluster obtain() {
        try {
            return local("default", dev("default", List.of("kubeconfig")), new ConcurrentLinkedDeque<>());
        } catch (Programs.Failed notUp) {
            // A private name, since another process could come to rely on a default cluster that we would then stop.
            return startAnyKind();
        }
    }

    private static Cluster startAnyKind() {
        try {
            dev("default", List.of("check"));
        } catch (Programs.Failed cannot) {
            if (K3s.canRun()) {
                return startK3s();
            }
            List<String> lines = String.valueOf(cannot.getMessage()).lines().toList();
            throw new IllegalStateException(
                    "No cluster can start here: install Docker, or see to this: " + lines.get(lines.size() - 1));
        }
        return start();
    }

    /** A private cluster, for faults and settings of its own. The options are those of {@code dev/cluster up}. */
    public static Cluster start(String... options) {
        String name = unique("run");
        var up = new ArrayList<>(
                List.of("up", "--owner", Long.toString(ProcessHandle.current().pid())));
        up.addAll(List.of(options));
        var cleanups = new ConcurrentLinkedDeque<Runnable>();
        cleanups.push(() -> dev(name, List.of("down")));
        return local(name, dev(name, up), cleanups);
    }

    /** The user's own cluster, by the name of a context in their kubeconfig. */
    public static Cluster ofContext(String context) {
        Config config = Config.autoConfigure(context);
        if (config.getCurrentContext() == null
                || !context.equals(config.getCurrentContext().getName())) {
            throw new IllegalArgumentException("Your kubeconfig has no context named '" + context + "'");
        }
        return new Cluster(config.getFile().toPath(), config, PUBLIC_IMAGE, null, new ConcurrentLinkedDeque<>());
    }

    private static Cluster local(String name, String kubeconfig, Deque<Runnable> cleanups) {
        Path file = Path.of(kubeconfig);
        return new Cluster(file, Config.fromKubeconfig(file.toFile()), LOCAL_IMAGE, name, cleanups);
    }

    private static Cluster startK3s() {
        var k3s = new K3s();
        var cleanups = new ConcurrentLinkedDeque<Runnable>();
        cleanups.push(k3s::close);
        Path file = privateFile(k3s.start(), cleanups);
        var cluster = new Cluster(file, Config.fromKubeconfig(file.toFile()), LOCAL_IMAGE, null, cleanups);
        K3s.addStorageClasses(cluster.admin);
        return cluster;
    }

    /** The administrator's kubeconfig. */
    public Path kubeconfig() {
        return kubeconfig;
    }

    /** The context to use, in {@link #kubeconfig} and in those of {@link #kubeconfigFor}. */
    public String context() {
        return context;
    }

    /** A busybox image. It is on the node already, except on the user's own cluster. */
    public String image() {
        return image;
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
        return privateFile(account.kubeconfig(context), cleanups);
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
        if (instance == null) {
            throw new IllegalStateException("This needs a cluster of dev/cluster, and so Linux and root");
        }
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

    private static Path privateFile(String text, Deque<Runnable> cleanups) {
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
