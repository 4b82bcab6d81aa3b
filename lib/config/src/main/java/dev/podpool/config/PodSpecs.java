package dev.podpool.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.config.yaml.KubernetesJson;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The keys of a label that end up in its pod. A new one is a line in {@link #generated} or {@link #container}. */
final class PodSpecs {
    /**
     * Process 1 gets no signal from inside its container but those that it traps, so a job that kills processes cannot
     * end this shell. It heeds SIGTERM only after {@link #BEFORE_STOP}, which only the kubelet runs.
     */
    private static final List<String> IDLE = List.of(
            "/bin/sh",
            "-c",
            "trap '' HUP INT QUIT TERM; trap 'trap \"exit 0\" TERM' USR2; while :; do sleep 3600 & wait $!; done");

    private static final List<String> BEFORE_STOP = List.of("/bin/sh", "-c", "kill -s USR2 1");

    /** Every Windows base image has these two programs, while Nano Server has no PowerShell. */
    private static final List<String> IDLE_ON_WINDOWS = List.of("cmd.exe", "/c", "ping -t 127.0.0.1 >NUL");

    private PodSpecs() {}

    static ObjectNode generated(YamlSection label, String name, boolean windows, LabelDefaults defaults) {
        ObjectNode pod = JsonNodeFactory.instance
                .objectNode()
                .put("restartPolicy", "Never")
                .put("enableServiceLinks", false)
                .put("terminationGracePeriodSeconds", 1);
        ObjectNode container = pod.putArray("containers").addObject().put("name", NameRules.containerFor(name));
        (windows ? IDLE_ON_WINDOWS : IDLE).forEach(container.putArray("command")::add);
        if (!windows) {
            BEFORE_STOP.forEach(container.withObject("/lifecycle/preStop/exec").putArray("command")::add);
        }
        container(label, defaults, container);
        ServiceContainers.add(label.get("services"), defaults, pod);
        label.get("service-account")
                .as(NameRules::dnsSubdomain)
                .ifPresentOrElse(
                        account -> pod.put("serviceAccountName", account),
                        () -> pod.put("automountServiceAccountToken", false));
        label.get("runtime-class").as(NameRules::dnsSubdomain).ifPresent(chosen -> pod.put("runtimeClassName", chosen));
        label.get("priority-class")
                .as(NameRules::dnsSubdomain)
                .ifPresent(chosen -> pod.put("priorityClassName", chosen));
        label.get("tolerations")
                .sections("a toleration")
                .forEach(item ->
                        toleration(item, pod.withArrayProperty("tolerations").addObject()));
        label.get("node-selector")
                .textMap(NameRules::qualified, NameRules::labelValue)
                .forEach((key, value) -> pod.withObjectProperty("nodeSelector").put(key, value));
        label.get("scheduler-name").text().ifPresent(scheduler -> pod.put("schedulerName", scheduler));
        passOn(label.get("volumes"), pod, "volumes");
        for (YamlValue secret : label.get("image-pull-secrets").list()) {
            pod.withArrayProperty("imagePullSecrets").addObject().put("name", secretName(secret));
        }

        return pod;
    }

    private static void toleration(YamlSection item, ObjectNode json) {
        item.get("key").as(NameRules::qualified).ifPresent(key -> json.put("key", key));
        item.get("operator").as(Scalars.oneOf("Equal", "Exists")).ifPresent(operator -> json.put("operator", operator));
        item.get("value").as(NameRules::labelValue).ifPresent(value -> json.put("value", value));
        item.get("effect")
                .as(Scalars.oneOf("NoSchedule", "PreferNoSchedule", "NoExecute"))
                .ifPresent(effect -> json.put("effect", effect));
        item.get("tolerationSeconds")
                .as(Scalars.atLeast(0))
                .ifPresent(seconds -> json.put("tolerationSeconds", seconds));
        item.finish();
    }

    /** Checks only the shape that podpool relies on. The rest is for the cluster to judge, and for doctor to ask it. */
    static Optional<ObjectNode> raw(YamlValue spec) {
        JsonNode json = KubernetesJson.of(spec);
        JsonNode first = json.path("containers").path(0);
        if (!first.isObject()) {
            spec.error("must be a pod's spec, with a list of containers");
        } else if (!listOrAbsent(json, "volumes") || !listOrAbsent(first, "volumeMounts")) {
            spec.error("must give volumes and volumeMounts as lists");
        } else {
            return Optional.of((ObjectNode) json);
        }
        return Optional.empty();
    }

    private static boolean listOrAbsent(JsonNode object, String field) {
        return !object.hasNonNull(field) || object.path(field).isArray();
    }

    /** Reads the keys that the job's container and a service have in common. */
    static void container(YamlSection label, LabelDefaults defaults, ObjectNode container) {
        resources(label, defaults, container);
        label.get("image").as(NameRules::image).ifPresent(image -> container.put("image", image));
        container.put(
                "imagePullPolicy",
                label.get("image-pull")
                        .as(Scalars.oneOf("IfNotPresent", "Always", "Never"))
                        .orElse("IfNotPresent"));
        label.get("privileged")
                .as(Scalars::bool)
                .ifPresent(privileged -> container.putObject("securityContext").put("privileged", privileged));
        label.get("run-as-user").as(Scalars.atLeast(0)).ifPresent(user -> container
                .withObjectProperty("securityContext")
                .put("runAsUser", user));
        for (YamlSection variable : label.get("env").sections("an env item")) {
            variable(variable, container.withArrayProperty("env").addObject());
        }
        passOn(label.get("volume-mounts"), container, "volumeMounts");
    }

    private static void variable(YamlSection variable, ObjectNode json) {
        variable.require("name").text().ifPresent(name -> json.put("name", name));
        YamlValue value = variable.get("value");
        YamlValue source = variable.get("valueFrom");
        if (variable.has("value") && source.present()) {
            variable.error("an env item needs either \"value\" or \"valueFrom\", not both");
        } else if (source.present()) {
            json.set("valueFrom", KubernetesJson.of(source));
        } else {
            json.put("value", value.spelling());
        }
        variable.finish();
    }

    private static void resources(YamlSection label, LabelDefaults defaults, ObjectNode container) {
        for (SizeKey size : SizeKey.values()) {
            Optional<Quantity> request = size.resource()
                    .quantity(label.get(size.key))
                    .or(() -> Optional.ofNullable(defaults.requests().get(size)));
            Optional<Quantity> limit = size.resource()
                    .quantity(label.get(size.limitKey()))
                    .or(() -> Optional.ofNullable(defaults.limits().get(size)))
                    .or(() -> request)
                    .filter(quantity -> quantity.in("") > 0);
            if (request.isPresent()
                    && limit.isPresent()
                    && request.get().in("") > limit.get().in("")) {
                label.get(size.key)
                        .error("is %s, above its limit of %s; raise %s"
                                .formatted(request.get(), limit.get(), size.limitKey()));
            }
            ask(container, size.kubernetesName, request, limit);
        }
        gpus(label).forEach((name, count) -> ask(container, name, Optional.of(count), Optional.of(count)));
    }

    /** The label's GPUs by their resource's name: one entry, or none. */
    static Map<String, Quantity> gpus(YamlSection label) {
        YamlValue gpu = label.get("gpu");
        Optional<Quantity> gpus = ResourceType.named("gpu").quantity(gpu).filter(count -> count.in("") > 0);
        YamlValue resource = label.get("gpu-resource");
        if (gpus.isPresent() && !resource.present()) {
            gpu.error("needs \"gpu-resource\" beside it, such as nvidia.com/gpu");
        }
        return resource.as(NameRules::qualified)
                .flatMap(name -> gpus.map(count -> Map.of(name, count)))
                .orElse(Map.of());
    }

    private static void ask(ObjectNode container, String name, Optional<Quantity> request, Optional<Quantity> limit) {
        request.filter(quantity -> quantity.in("") > 0)
                .ifPresent(
                        quantity -> container.withObject("/resources/requests").put(name, quantity.toString()));
        limit.ifPresent(quantity -> container.withObject("/resources/limits").put(name, quantity.toString()));
    }

    private static String secretName(YamlValue secret) {
        if (!secret.isMap()) {
            return secret.text().orElse("");
        }
        YamlSection reference = secret.section("an image pull secret");
        String name = reference.require("name").text().orElse("");
        reference.finish();
        return name;
    }

    /** A list of Kubernetes' own objects, in Kubernetes' own spelling. */
    private static void passOn(YamlValue list, ObjectNode parent, String field) {
        for (YamlValue item : list.list()) {
            item.section("an item of " + field).require("name");
            parent.withArrayProperty(field).add(KubernetesJson.of(item));
        }
    }
}
