package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns {@code volume-claims} into generic ephemeral volumes, whose claims Kubernetes makes and removes with the pod. */
final class VolumeClaims {
    private static final Pattern ABSOLUTE = Pattern.compile("/.+|[A-Za-z]:.*");

    private static final int GROUP = 1000;

    private VolumeClaims() {}

    static Optional<String> storageClass(YamlSection section) {
        return section.get("storage-class-name").as(NameRules::dnsSubdomain);
    }

    /**
     * Mounts the claims in the pod's first container.
     *
     * @param forAnyUser whether to make them writable for a user other than root
     */
    static void add(YamlValue claims, Optional<String> defaultClass, ObjectNode pod, boolean forAnyUser) {
        ArrayNode mounts = pod.arrayNode();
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
                    .add(mounts.addObject().put("name", name).put("mountPath", path));
            claim.finish();
        }
        if (forAnyUser
                && !mounts.isEmpty()
                && container.at("/securityContext/runAsUser").asInt(GROUP) != 0) {
            giveToGroup(pod, container);
            openAsRoot(pod, container, mounts);
        }
    }

    /** Kubernetes also changes the modes of the pod's other volumes, so a label that relies on those must name its user. */
    private static void giveToGroup(ObjectNode pod, JsonNode job) {
        JsonNode user = job.at("/securityContext/runAsUser");
        if (!user.isMissingNode()
                || Stream.of("persistentVolumeClaim", "defaultMode", "mode")
                        .allMatch(field -> pod.path("volumes").findValue(field) == null)) {
            pod.putObject("securityContext")
                    .put("fsGroup", user.asInt(GROUP))
                    .put("fsGroupChangePolicy", "OnRootMismatch");
        }
    }

    /** Some storage ignores fsGroup, host paths and NFS among it. The launcher drops this container where root is refused. */
    private static void openAsRoot(ObjectNode pod, ObjectNode job, ArrayNode mounts) {
        ObjectNode init =
                job.deepCopy().retain("image", "imagePullPolicy", "resources").put("name", "podpool-open-claims");
        pod.putArray("initContainers").add(init);
        init.putObject("securityContext").put("runAsUser", 0);
        init.set("volumeMounts", mounts.deepCopy());
        ArrayNode command = init.putArray("command")
                .add("/bin/sh")
                .add("-c")
                .add("chmod a+rwx \"$@\"; exit 0")
                .add("sh");
        mounts.forEach(mount -> command.add(mount.path("mountPath")));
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
