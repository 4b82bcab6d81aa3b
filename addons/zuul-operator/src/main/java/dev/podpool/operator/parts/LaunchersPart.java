package dev.podpool.operator.parts;

import dev.podpool.config.ProviderReader;
import dev.podpool.formats.KubernetesNames;
import dev.podpool.operator.plan.InvalidSpecException;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.plan.WorkloadProgress;
import dev.podpool.operator.plan.ZuulObjects;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Runs a stock Nodepool launcher for each provider of {@code nodepool.yaml} that makes no pods. */
final class LaunchersPart {

    static final String FILE = "nodepool.yaml";
    static final String FOLDER = "/etc/nodepool";
    private static final String STOCK = "nodepool-launcher";
    private static final int MAX_STOCK = 200;
    private static final String PROVIDER_LABEL = "operator.zuul-ci.org/nodepool-provider";

    /** Succeeds if Nodepool's table of nodes has no row for the provider. */
    private static final String HAS_NO_NODES =
            "nodes=$(nodepool list) && ! printf '%s\\n' \"$nodes\" | cut -d'|' -f3 | sed 's/^ *//; s/ *$//' | grep -qxF -e \"$1\"";

    private final PartPlan part;

    private LaunchersPart(PartPlan part) {
        this.part = part;
    }

    /** The owner's {@code nodepool.yaml}. Without one, the part is blocked. */
    static Optional<String> text(PartPlan part) {
        return part.require(
                        "launcher.config.secretName",
                        part.spec().launcher().config().secretName(),
                        FILE)
                .text(FILE);
    }

    static List<YamlMap> providers(YamlMap config) {
        List<YamlMap> providers = config.list("providers");
        if (providers.isEmpty()) {
            throw new InvalidSpecException(FILE + " has no providers");
        }
        if (providers.stream().anyMatch(provider -> provider.text("name").isEmpty())) {
            throw new InvalidSpecException(FILE + ": a provider has no name");
        }
        return providers;
    }

    /** Call after {@link PodpoolPart}, whose mistakes cost the other providers nothing. */
    static void plan(PartPlan part) {
        var launchers = new LaunchersPart(part);
        if (part.spec().launcher().usesNodepoolFile()) {
            text(part).ifPresent(launchers::serve);
        } else {
            launchers.running().forEach((key, old) -> launchers.remove(key, old, PodpoolPart.NOT_WANTED));
        }
    }

    private void serve(String text) {
        YamlMap config = ZooKeeperAccess.of(part).writeTo(YamlMap.parse(FILE, text));
        // As in Nodepool, the last of two providers with one name counts.
        Map<String, YamlMap> providers = new LinkedHashMap<>();
        providers(config)
                .forEach(provider -> providers.put(provider.text("name").orElseThrow(), provider));
        if (providers.values().stream().filter(provider -> !makesPods(provider)).count() > MAX_STOCK) {
            throw new InvalidSpecException(
                    "%s has over the limit of %s providers that need a launcher each".formatted(FILE, MAX_STOCK));
        }
        Map<String, Deployment> running = running();
        providers.forEach((name, provider) -> {
            Deployment old = running.remove(key(name));
            if (!makesPods(provider)) {
                part.want(stock(name, config, provider).deployment(1, Workload.RECREATE));
            } else if (old != null) {
                handOver(name, config, provider, old);
            }
        });
        running.forEach((key, launcher) -> remove(key, launcher, "because its provider has left " + FILE));
    }

    /**
     * podpool holds back from a provider for as long as its old launcher is registered. So once podpool is ready, that
     * launcher stops taking requests and gives up its spare nodes; when its last job has ended, it goes.
     */
    private void handOver(String name, YamlMap config, YamlMap provider, Deployment old) {
        Probe drained = Workload.execProbe("sh", "-c", HAS_NO_NODES, "drained", name);
        if (!PodpoolPart.serves(part, text(part))) {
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
        String image = Workload.image(part, STOCK, part.spec().nodepoolImageVersion());
        var launcher = new Workload(part, STOCK + "-" + key, labels, "launcher", image);
        return equip(part, ZooKeeperAccess.of(part).mountIn(launcher.secret("nodepool-config", shard(key), FOLDER)));
    }

    /** Gives a launcher of any kind its account, its external config, the owner's variables and its place. */
    static Workload equip(PartPlan part, Workload workload) {
        ZuulSpec spec = part.spec();
        new TreeMap<>(spec.externalConfig()).forEach((name, secret) -> {
            if (!name.matches("\\w[\\w.-]*")) {
                throw new InvalidSpecException(
                        "'%s' in spec.externalConfig cannot be the name of a folder in /etc".formatted(name));
            }
            SecretData data = part.require("externalConfig." + name + ".secretName", secret.secretName());
            workload.secret("external-" + name, secret.secretName(), "/etc/" + name)
                    .restartOn(data.digest());
        });
        if (spec.externalConfig().containsKey("kubernetes")) {
            workload.env("KUBECONFIG", "/etc/kubernetes/kube.config");
        }
        // Without a kubeconfig, a provider uses the pod's own account.
        workload.pod.setAutomountServiceAccountToken(true);
        String account = spec.launcher().serviceAccountName();
        workload.pod.setServiceAccountName(account.isEmpty() ? null : account);
        return workload.placed(spec.launcher()).env(OpenFields.env(spec));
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

    /** A misspelt pod driver counts too, so that podpool's check names it. A stock launcher would get it unchecked. */
    static boolean makesPods(YamlMap provider) {
        return provider.text("driver").flatMap(ProviderReader::podDriverLike).isPresent();
    }
}
