package dev.podpool.operator.parts;

import static dev.podpool.operator.parts.LaunchersPart.FILE;
import static dev.podpool.operator.parts.LaunchersPart.FOLDER;

import dev.podpool.config.ConfigFiles;
import dev.podpool.config.ConfigLoader;
import dev.podpool.config.InvalidConfigException;
import dev.podpool.config.yaml.Remark;
import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.plan.WorkloadProgress;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Runs one {@code podpool standalone} for all providers of {@code nodepool.yaml} that make pods. */
final class PodpoolPart {
    static final String NOT_WANTED = "because spec.launcher.type is zuul-launcher";

    private static final String NAME = "podpool";
    private static final String CONFIG = "podpool-generated-config";
    private static final String ZOOKEEPER_FILE = "zookeeper.yaml";
    private static final String DATA = "/var/lib/podpool";
    private static final int PORT = 8005;

    /** Trying more providers one by one would hold up the operator. */
    private static final int MAX_TRIED_ALONE = 50;

    /** The doctor runs with podpool's own account and kubeconfig, which the operator cannot use. */
    private static final FileCheck DOCTOR = new FileCheck(
            "doctor",
            FOLDER + "/" + FILE,
            "out=$(podpool doctor -c %s/%s 2>&1) || { echo \"$out\" | grep -A 1 ^problem || echo \"$out\"; false; }"
                    .formatted(FOLDER, FILE),
            120);

    private PodpoolPart() {}

    static void plan(PartPlan part, OperatorImages images) {
        if (!part.spec().launcher().usesNodepoolFile()) {
            retire(part, NOT_WANTED);
            return;
        }
        LaunchersPart.text(part).ifPresent(text -> {
            YamlMap config = YamlMap.parse(FILE, text);
            if (LaunchersPart.providers(config).stream().noneMatch(LaunchersPart::makesPods)) {
                retire(part, "because no provider makes pods");
            } else if (images.podpool().isEmpty()) {
                part.block(
                        "NoPodpoolImage",
                        "Set %s on the operator, to serve pod providers".formatted(OperatorImages.PODPOOL_SETTING));
            } else {
                usable(part, text, config)
                        .ifPresent(good -> run(part, good, images.podpool().orElseThrow()));
            }
        });
    }

    /** Whether podpool is ready, and has been given the owner's whole file. */
    static boolean serves(PartPlan part, Optional<String> text) {
        return part.secret(CONFIG).text(FILE).equals(text)
                && part.observed()
                        .get(StatefulSet.class, NAME)
                        .filter(set -> WorkloadProgress.pending(set).isEmpty())
                        .isPresent();
    }

    private static void retire(PartPlan part, String why) {
        part.retire(NAME, List.of(StatefulSet.class, Service.class), why + "; its claim stays");
    }

    /**
     * A valid file goes to podpool as it was written. After a mistake podpool keeps the last good one, and if there is
     * none it gets the providers that are valid by themselves.
     */
    private static Optional<String> usable(PartPlan part, String text, YamlMap config) {
        List<Remark> errors = errors(part, text);
        if (errors.isEmpty()) {
            return Optional.of(text);
        }
        errors.forEach(error -> part.complain("InvalidConfig", error.toString()));
        return part.secret(CONFIG).text(FILE).or(() -> {
            List<YamlMap> valid = config.list("providers").stream()
                    .filter(LaunchersPart::makesPods)
                    .limit(MAX_TRIED_ALONE)
                    .filter(provider -> errors(
                                    part,
                                    YamlMap.empty()
                                            .withList("providers", List.of(provider))
                                            .toYaml())
                            .isEmpty())
                    .toList();
            return Optional.of(config.withList("providers", valid).toYaml())
                    .filter(rest -> errors(part, rest).isEmpty());
        });
    }

    private static List<Remark> errors(PartPlan part, String text) {
        Map<String, String> variables = new HashMap<>();
        for (EnvVar variable : OpenFields.env(part.spec())) {
            if (variable.getValueFrom() == null) {
                variables.put(variable.getName(), Objects.requireNonNullElse(variable.getValue(), ""));
            } else if (text.contains("%(" + variable.getName() + ")")) {
                // Only the pod knows this value, so only the doctor there can judge the file.
                return List.of();
            }
        }
        try {
            ConfigLoader.load(new ConfigFiles(FILE, Map.of(FILE, text), List.of()), ConfigFiles.NONE, variables);
            return List.of();
        } catch (InvalidConfigException e) {
            return e.errors();
        }
    }

    /** The pod notices a change of its config by itself, so that restarts nothing. */
    private static void run(PartPlan part, String text, String image) {
        ZuulSpec.LauncherSpec wanted = part.spec().launcher();
        ZooKeeperAccess zookeeper = ZooKeeperAccess.of(part);
        String storageClass = wanted.storageClassName().isEmpty()
                ? part.spec().scheduler().storageClassName()
                : wanted.storageClassName();
        var podpool = new Workload(part, NAME, part.labels(NAME, NAME), NAME, image);
        LaunchersPart.equip(part, zookeeper.mountIn(podpool.secret("nodepool-config", CONFIG, FOLDER)))
                .args("standalone", "-c", FOLDER + "/" + FILE, "--data", DATA)
                .runAs(10001)
                .env("PODPOOL_SECURE_CONFIG", FOLDER + "/" + ZOOKEEPER_FILE)
                .env("PODPOOL_HTTP_HOST", "0.0.0.0")
                .env("PODPOOL_HTTP_PORT", String.valueOf(PORT))
                .port("http", PORT)
                .claim(new ClaimTemplate("data", storageClass, wanted.storageSize()), DATA)
                .readyWhen(Workload.httpProbe("/ready", PORT))
                .restartOn(part.secret(zookeeper.secret()).digest());
        DOCTOR.addTo(podpool);
        part.want(SecretData.EMPTY
                .with(FILE, text)
                .with(ZOOKEEPER_FILE, zookeeper.writeTo(YamlMap.empty()).toYaml())
                .toSecret(CONFIG));
        Service service = podpool.service("ClusterIP", PORT);
        // A problem with one label makes the pod unready, and must not hide the page that explains it.
        service.getSpec().setPublishNotReadyAddresses(true);
        part.want(service);
        part.want(podpool.statefulSet(1, Workload.PARALLEL));
    }
}
