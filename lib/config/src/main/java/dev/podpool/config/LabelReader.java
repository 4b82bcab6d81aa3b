package dev.podpool.config;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.Variables;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import dev.podpool.events.Driver;
import dev.podpool.events.NodeKind;
import dev.podpool.events.Template;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads a label of a pool. The keys that shape its pod are in {@link PodSpecs}. */
final class LabelReader {
    /** The keys are sorted, because a digest of the text tells whether a label has changed. */
    private static final ObjectWriter JSON = JsonMapper.builder()
            .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .build()
            .writer();

    private static final List<String> WINDOWS_SHELLS = List.of("cmd", "powershell");
    private static final List<String> BOURNE_SHELLS = List.of("bash", "dash", "ash", "ksh", "zsh");

    private LabelReader() {}

    static Template read(YamlSection label, Driver driver, LabelDefaults defaults) {
        var template = new Template();
        template.setLabel(label.require("name").as(NameRules::name).orElse(""));
        template.setKind(kind(label, driver));
        template.setShellType(shellType(label.get("shell-type")));
        template.setPythonPath(label.get("python-path").text().orElse("auto"));
        template.setKubernetesLabels(label.get("labels").textMap(NameRules::qualified, NameRules::labelValue));
        template.setDynamicLabels(label.get("dynamic-labels").textMap(NameRules::qualified, format -> format));
        template.setAnnotations(label.get("annotations").textMap(NameRules::qualified, text -> text));

        YamlValue spec = label.get("spec");
        YamlValue claims = label.get("volume-claims");
        boolean windows = WINDOWS_SHELLS.contains(template.getShellType());
        Optional<ObjectNode> pod = spec.present()
                ? PodSpecs.raw(spec)
                : Optional.of(PodSpecs.generated(label, template.getLabel(), windows, defaults));
        if (template.getKind() == NodeKind.POD) {
            if (!spec.present()) {
                label.require("image");
            }
            pod.ifPresent(json -> VolumeClaims.add(claims, defaults.storageClass(), json, !spec.present() && !windows));
            pod.ifPresent(json -> template.setPodSpec(Variables.withReferences(write(json))));
            template.setGenerated(!spec.present());
        } else if (claims.present()) {
            claims.error("needs a label of type pod");
        } else if (spec.present() || label.has("image")) {
            label.get("type").note("is not pod, so no pod is made from this label's image or spec");
        }

        Map<String, Double> resources = new TreeMap<>();
        pod.ifPresent(json -> resources.putAll(usage(label, json)));
        if (spec.present()) {
            countBesideSpec(label, resources);
            // Nodepool counts the pool's defaults for a raw spec. They stand in for what the spec leaves open.
            defaults.requests()
                    .forEach((size, request) -> resources.putIfAbsent(
                            size.resource().name(), request.in(size.resource().unit())));
        }
        defaults.extraResources().forEach(resources::putIfAbsent);
        ResourceType.amounts(label.get("extra-resources"), ResourceType::amount).forEach(resources::put);
        if (resources.containsKey(ResourceType.PODS.name())) {
            label.error("a node always counts as one pod, so pods cannot be one of its resources");
        }
        resources.values().removeIf(amount -> amount == 0);
        template.setResources(resources);
        IdleKeys.OF_CLOUDS.skipIn(label);
        label.finish(spec.present() ? "a label with a spec" : "a label");
        return template;
    }

    /** Nodepool counts these keys for a raw spec, and puts none in the pod. What the spec reserves is the least. */
    private static void countBesideSpec(YamlSection label, Map<String, Double> resources) {
        for (SizeKey size : SizeKey.values()) {
            size.resource()
                    .amount(label.get(size.key))
                    .ifPresent(amount -> resources.merge(size.resource().name(), amount, Math::max));
        }
        PodSpecs.gpus(label)
                .forEach((name, count) ->
                        resources.merge(ResourceType.named(name).name(), count.in(""), Math::max));
        IdleKeys.BESIDE_A_SPEC.skipIn(label);
    }

    static String write(JsonNode json) {
        try {
            return JSON.writeValueAsString(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Map<String, Double> usage(YamlSection label, JsonNode pod) {
        try {
            return PodUsage.of(pod);
        } catch (IllegalArgumentException e) {
            label.error("the pod's resources cannot be counted: " + e.getMessage());
            return Map.of();
        }
    }

    private static NodeKind kind(YamlSection label, Driver driver) {
        Optional<String> type =
                switch (driver) {
                    case OPENSHIFTPODS -> label.get("type").as(Scalars.oneOf("pod"));
                    case KUBERNETES -> label.get("type").as(Scalars.oneOf("pod", "namespace"));
                    case OPENSHIFT -> label.get("type").as(Scalars.oneOf("pod", "project"));
                };
        return NodeKind.valueOf(type.orElse("pod").toUpperCase(Locale.ROOT));
    }

    private static String shellType(YamlValue shell) {
        return shell.as(name -> {
                    if (!BOURNE_SHELLS.contains(name)) {
                        return Scalars.oneOf("sh", "csh", "fish", "cmd", "powershell")
                                .apply(name);
                    }
                    shell.note("is taken as sh, Ansible's one name for the Bourne shells");
                    return "sh";
                })
                .orElse("sh");
    }
}
