package dev.podpool.operator.parts;

import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.InvalidSpecException;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import java.util.List;
import java.util.Optional;

/** The intermediate registry for container images. */
final class RegistryPart {
    static final String NAME = "zuul-registry";
    static final String TLS = "zuul-registry-tls";

    private static final String CONFIG = "zuul-registry-generated-config";
    private static final String FILE = "registry.yaml";
    private static final String SECTION = "registry";
    private static final String STORAGE = "/storage";
    private static final int PORT = 9000;

    private RegistryPart() {}

    static void plan(PartPlan part) {
        ZuulSpec.RegistrySpec wanted = part.spec().registry();
        if (wanted.count() == 0) {
            part.retire(
                    NAME,
                    List.of(StatefulSet.class, Service.class),
                    "because spec.registry.count is 0; the claims stay");
            return;
        }
        String tls = wanted.tls().secretName().isEmpty() ? TLS : wanted.tls().secretName();
        SecretData certificate = wanted.tls().secretName().isEmpty()
                ? part.secret(TLS)
                : part.require("registry.tls.secretName", tls, "tls.crt", "tls.key");
        part.require("registry.config.secretName", wanted.config().secretName(), FILE)
                .text(FILE)
                .ifPresent(own -> {
                    String config = config(
                            YamlMap.parse(FILE, own), tokenSecret(part).orElseGet(() -> SecretData.newPassword(56)));
                    Workload registry = Workload.zuul(
                                    part, "registry", part.spec().zuulRegistryImageVersion())
                            .port("registry", PORT)
                            .placed(wanted)
                            .env("DEBUG", "1")
                            .secret("zuul-registry-config", CONFIG, "/conf")
                            .secret(TLS, tls, "/tls")
                            .claim(new ClaimTemplate(NAME, wanted.storageClassName(), wanted.volumeSize()), STORAGE)
                            .restartOn(config)
                            .restartOn(certificate.digest());
                    part.want(SecretData.EMPTY.with(FILE, config).toSecret(CONFIG));
                    part.want(registry.service(wanted.serviceType(), 443));
                    part.want(registry.statefulSet(wanted.count(), Workload.ORDERED));
                });
    }

    /** It signs the tokens that replicas accept from each other, so it stays the same. */
    private static Optional<String> tokenSecret(PartPlan part) {
        try {
            return part.secret(CONFIG)
                    .text(FILE)
                    .flatMap(text -> YamlMap.parse(FILE, text).map(SECTION).text("secret"));
        } catch (InvalidSpecException damaged) {
            return Optional.empty();
        }
    }

    private static String config(YamlMap own, String tokenSecret) {
        YamlMap registry = own.map(SECTION);
        return own.with(
                        SECTION,
                        registry.with("public-url", registry.text("public-url").orElse("https://" + NAME))
                                .with("address", "0.0.0.0")
                                .with("port", PORT)
                                .with("tls-cert", "/tls/tls.crt")
                                .with("tls-key", "/tls/tls.key")
                                .with("secret", tokenSecret)
                                .with(
                                        "storage",
                                        YamlMap.empty()
                                                .with("driver", "filesystem")
                                                .with("root", STORAGE)))
                .toYaml();
    }
}
