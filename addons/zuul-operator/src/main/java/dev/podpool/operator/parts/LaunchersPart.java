package dev.podpool.operator.parts;

import dev.podpool.config.ConfigFiles;
import dev.podpool.config.ConfigLoader;
import dev.podpool.config.InvalidConfigException;
import dev.podpool.config.ProviderReader;
import dev.podpool.formats.KubernetesNames;
import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.InvalidSpecException;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.plan.WorkloadProgress;
import dev.podpool.operator.plan.ZuulObjects;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Who serves {@code nodepool.yaml}: one podpool for all pod providers, and a stock launcher for each other one. */
final class LaunchersPart {

    private static final String FILE = "nodepool.yaml";
    private static final String ZOOKEEPER_FILE = "zookeeper.yaml";
    private static final String FOLDER = "/etc/nodepool";
    private static final String PODPOOL = "podpool";
    private static final String PODPOOL_CONFIG = "podpool-generated-config";
    private static final String PODPOOL_DATA = "/var/lib/podpool";
    private static final int PODPOOL_PORT = 8005;
    private static final String STOCK = "nodepool-launcher";
    private static final int MAX_STOCK = 200;
    private static final String PROVIDER_LABEL = "operator.zuul-ci.org/nodepool-provider";

    /** Succeeds if Nodepool's table of nodes has no row for the provider. */
    private static final String HAS_NO_NODES =
            "nodes=$(nodepool list) && ! printf '%s\\n' \"$nodes\" | cut -d'|' -f3 | sed 's/^ *//; s/ *$//' | grep -qxF -e \"$1\"";

    private final PartPlan part;
    private final ZuulSpec spec;
    private final ZooKeeperAccess zookeeper;
    private final List<EnvVar> env;
    private final Map<String, SecretData> external = new TreeMap<>();

    private LaunchersPart(PartPlan part) {
        this.part = part;
        this.spec = part.spec();
        this.zookeeper = ZooKeeperAccess.of(part);
        this.env = OpenFields.env(spec);
        spec.externalConfig().forEach((name, secret) -> {
            if (!name.matches("\\w[\\w.-]*")) {
                throw new InvalidSpecException(
                        "'%s' in spec.externalConfig cannot be the name of a folder in /etc".formatted(name));
            }
            external.put(name, part.require("externalConfig." + name + ".secretName", secret.secretName()));
        });
    }

    static void plan(PartPlan part, OperatorImages images) {
        Optional<String> text = part.require(
                        "launcher.config.secretName",
                        part.spec().launcher().config().secretName(),
                        FILE)
                .text(FILE);
        var launchers = new LaunchersPart(part);
        text.ifPresent(config -> launchers.serve(config, images));
    }

    private void serve(String text, OperatorImages images) {
        YamlMap config = zookeeper.writeTo(YamlMap.parse(FILE, text));
        List<YamlMap> providers = config.list("providers");
        if (providers.isEmpty()) {
            throw new InvalidSpecException(FILE + " has no providers");
        }
        if (providers.stream().filter(provider -> !makesPods(provider)).count() > MAX_STOCK) {
            throw new InvalidSpecException(
                    "%s has over the limit of %s providers that need a launcher each".formatted(FILE, MAX_STOCK));
        }
        if (providers.stream().anyMatch(LaunchersPart::makesPods)) {
            images.podpool()
                    .ifPresentOrElse(
                            image -> podpool(text, image),
                            () -> part.block(
                                    "NoPodpoolImage",
                                    "Set %s on the operator, to serve pod providers"
                                            .formatted(OperatorImages.PODPOOL_SETTING)));
        } else {
            part.retire(
                    PODPOOL,
                    List.of(StatefulSet.class, Service.class),
                    "because no provider makes pods; its claim stays");
        }
        Map<String, Deployment> running = running();
        Set<String> names = new HashSet<>();
        for (YamlMap provider : providers) {
            String name = provider.text("name")
                    .orElseThrow(() -> new InvalidSpecException(FILE + ": a provider has no name"));
            if (!names.add(name)) {
                throw new InvalidSpecException("%s: two providers are named '%s'".formatted(FILE, name));
            }
            Deployment old = running.remove(key(name));
            if (!makesPods(provider)) {
                part.want(stock(name, config, provider).deployment(1, Workload.RECREATE));
            } else if (old != null) {
                handOver(name, config, provider, old);
            }
        }
        running.forEach((key, launcher) -> remove(key, launcher, "because its provider has left " + FILE));
    }

    /** The file goes to podpool as it was written, so that errors name its lines. The pod notices changes itself. */
    private void podpool(String text, String image) {
        validate(text);
        ZuulSpec.LauncherSpec wanted = spec.launcher();
        String storageClass =
                wanted.storageClassName().isEmpty() ? spec.scheduler().storageClassName() : wanted.storageClassName();
        Workload podpool = launcher(
                        new Workload(part, PODPOOL, part.labels(PODPOOL, PODPOOL), PODPOOL, image), PODPOOL_CONFIG)
                .args("standalone", "-c", FOLDER + "/" + FILE, "--data", PODPOOL_DATA)
                .runAs(10001)
                .env("PODPOOL_SECURE_CONFIG", FOLDER + "/" + ZOOKEEPER_FILE)
                .env("PODPOOL_HTTP_HOST", "0.0.0.0")
                .env("PODPOOL_HTTP_PORT", String.valueOf(PODPOOL_PORT))
                .port("http", PODPOOL_PORT)
                .claim(new ClaimTemplate("data", storageClass, wanted.storageSize()), PODPOOL_DATA)
                .readyWhen(Workload.httpProbe("/ready", PODPOOL_PORT))
                .restartOn(part.secret(zookeeper.secret()).digest());
        part.want(SecretData.EMPTY
                .with(FILE, text)
                .with(ZOOKEEPER_FILE, zookeeper.writeTo(YamlMap.empty()).toYaml())
                .toSecret(PODPOOL_CONFIG));
        part.want(podpool.service("ClusterIP", PODPOOL_PORT));
        part.want(podpool.statefulSet(1, Workload.PARALLEL));
    }

    private void validate(String text) {
        Map<String, String> variables = new HashMap<>();
        for (EnvVar variable : env) {
            if (variable.getValueFrom() == null) {
                variables.put(
                        variable.getName(),
                        Optional.ofNullable(variable.getValue()).orElse(""));
            } else if (text.contains("%(" + variable.getName() + ")")) {
                // Only the pod knows this value, so only podpool can judge the file.
                return;
            }
        }
        try {
            ConfigLoader.load(new ConfigFiles(FILE, Map.of(FILE, text), List.of()), ConfigFiles.NONE, variables);
        } catch (InvalidConfigException e) {
            e.errors().forEach(error -> part.block("InvalidConfig", error.toString()));
        }
    }

    /**
     * podpool holds back from a provider for as long as its old launcher is registered. So once podpool is ready, that
     * launcher stops taking requests and gives up its spare nodes; when its last job has ended, it goes.
     */
    private void handOver(String name, YamlMap config, YamlMap provider, Deployment old) {
        Probe drained = Workload.execProbe("sh", "-c", HAS_NO_NODES, "drained", name);
        if (part.observed()
                .get(StatefulSet.class, PODPOOL)
                .filter(set -> WorkloadProgress.pending(set).isEmpty())
                .isEmpty()) {
            part.waitFor("The stock launcher of provider %s stays until podpool is ready".formatted(name));
        } else if (isDrained(old, drained)) {
            remove(key(name), old, "because it has no nodes left, so that podpool takes over provider " + name);
        } else {
            // With max-servers at 0 it would decline requests, and their jobs would fail. This way they wait.
            YamlMap idle = config.withEach(
                    "labels", label -> label.with("min-ready", 0).with("max-ready-age", 1));
            part.want(stock(name, idle, provider.with("max-concurrency", 0))
                    .readyWhen(drained)
                    .deployment(1, Workload.RECREATE));
            part.waitFor("Provider %s is draining: podpool takes over when its running and held nodes are gone"
                    .formatted(name));
        }
    }

    private static boolean isDrained(Deployment launcher, Probe drained) {
        Probe probe = launcher.getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getReadinessProbe();
        return probe != null
                && drained.getExec().equals(probe.getExec())
                && launcher.getSpec().getReplicas() > 0
                && WorkloadProgress.pending(launcher).isEmpty();
    }

    /** Nodepool reads its file again when it changes, so that restarts nothing. */
    private Workload stock(String name, YamlMap config, YamlMap provider) {
        String key = key(name);
        var labels = new HashMap<>(part.labels("nodepool", STOCK));
        labels.put(PROVIDER_LABEL, key);
        part.want(SecretData.EMPTY
                .with(FILE, config.withList("providers", List.of(provider)).toYaml())
                .toSecret(shard(key)));
        String image = Workload.image(part, STOCK, spec.nodepoolImageVersion());
        return launcher(new Workload(part, STOCK + "-" + key, labels, "launcher", image), shard(key));
    }

    private Workload launcher(Workload workload, String configSecret) {
        zookeeper.mountIn(workload.secret("nodepool-config", configSecret, FOLDER));
        external.forEach((name, data) -> workload.secret(
                        "external-" + name,
                        Objects.requireNonNull(spec.externalConfig().get(name)).secretName(),
                        "/etc/" + name)
                .restartOn(data.digest()));
        if (external.containsKey("kubernetes")) {
            workload.env("KUBECONFIG", "/etc/kubernetes/kube.config");
        }
        // A provider with no context uses the pod's own account.
        workload.pod.setAutomountServiceAccountToken(true);
        return workload.env(env);
    }

    /** The stock launchers of this Zuul, by {@link #key}, whichever operator made them. */
    private Map<String, Deployment> running() {
        Map<String, Deployment> launchers = new TreeMap<>();
        for (Deployment deployment : part.observed().list(Deployment.class)) {
            Map<String, String> labels = deployment.getMetadata().getLabels();
            if (labels.containsKey(PROVIDER_LABEL)
                    && labels.entrySet()
                            .containsAll(part.labels("nodepool", STOCK).entrySet())) {
                launchers.put(labels.get(PROVIDER_LABEL), deployment);
            }
        }
        return launchers;
    }

    private void remove(String key, Deployment launcher, String why) {
        part.remove(launcher, why);
        part.observed().get(Secret.class, shard(key)).ifPresent(secret -> part.remove(secret, why));
    }

    private String shard(String key) {
        return "nodepool-config-" + part.instance() + "-" + key;
    }

    /** A provider's name as it stands in names and labels. One that the existing operator could use stays as it is. */
    private static String key(String provider) {
        return KubernetesNames.isDnsSubdomain(provider) && KubernetesNames.isLabelValue(provider)
                ? provider
                : ZuulObjects.label(provider);
    }

    /** A near miss counts, so that podpool's check names it. A stock launcher would get it unchecked. */
    private static boolean makesPods(YamlMap provider) {
        return provider.text("driver").flatMap(ProviderReader::podDriverLike).isPresent();
    }
}
