package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Turns {@code volume-claims} into generic ephemeral volumes, whose claims Kubernetes makes and removes with the pod. */
final class VolumeClaims {
    private static final Pattern ABSOLUTE = Pattern.compile("/.+|[A-Za-z]:.*");

    private VolumeClaims() {}

    static Optional<String> storageClass(YamlSection section) {
        return section.get("storage-class-name").as(NameRules::dnsSubdomain);
    }

    /** Mounts the claims in the pod's first container. */
    static void add(YamlValue claims, Optional<String> defaultClass, ObjectNode pod) {
        Set<String> names = taken(pod.path("volumes"), "name");
        ObjectNode container = (ObjectNode) pod.path("containers").get(0);
        Set<String> paths = taken(container.path("volumeMounts"), "mountPath");
        for (YamlSection claim : claims.sections("a volume claim")) {
            String name = unique(claim.require("name"), NameRules::dnsLabel, names);
            String path = unique(claim.require("mount-path"), VolumeClaims::absolute, paths);
            ObjectNode spec = pod.withArrayProperty("volumes")
                    .addObject()
                    .put("name", name)
                    .withObject("/ephemeral/volumeClaimTemplate/spec");
            spec.putArray("accessModes").add("ReadWriteOnce");
            claim.require("size").as(Quantity::size).ifPresent(size -> spec.withObject("/resources/requests")
                    .put("storage", size.toString()));
            storageClass(claim).or(() -> defaultClass).ifPresent(chosen -> spec.put("storageClassName", chosen));
            container
                    .withArrayProperty("volumeMounts")
                    .addObject()
                    .put("name", name)
                    .put("mountPath", path);
            claim.finish();
        }
    }

    private static String absolute(String path) {
        Scalars.check(ABSOLUTE.matcher(path).matches(), "must be an absolute path such as /workspace");
        return path;
    }

    private static String unique(YamlValue value, UnaryOperator<String> rule, Set<String> taken) {
        Optional<String> text = value.as(rule);
        if (text.isPresent() && !taken.add(text.get())) {
            value.error(quote(text.get()) + " is already used by another volume of this label");
        }
        return text.orElse("");
    }

    private static Set<String> taken(JsonNode list, String field) {
        Set<String> taken = new HashSet<>();
        list.forEach(item -> taken.add(item.path(field).asText()));
        return taken;
    }
}
