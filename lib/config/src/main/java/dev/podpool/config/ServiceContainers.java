package dev.podpool.config;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.config.yaml.Remarks;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Turns a label's {@code services} into containers beside the job's. The pod is ready only once all have started. */
final class ServiceContainers {
    private static final int PROBE_TIMEOUT_SECONDS = 10;

    private ServiceContainers() {}

    static void add(YamlValue services, LabelDefaults defaults, ObjectNode pod) {
        Set<String> names = new HashSet<>(Set.of(pod.at("/containers/0/name").asText()));
        for (YamlSection service : services.sections("a service")) {
            ObjectNode container = pod.withArrayProperty("containers").addObject();
            YamlValue name = service.require("name");
            name.as(NameRules::dnsLabel).ifPresent(chosen -> {
                container.put("name", chosen);
                if (!names.add(chosen)) {
                    name.error(Remarks.quote(chosen) + " is already used by this label or another of its services");
                }
            });
            service.require("image");
            PodSpecs.container(service, defaults, container);
            words(service.get("command"), container, "command");
            words(service.get("args"), container, "args");
            probe(service, container);
            service.finish();
        }
    }

    /** A startup probe stops once it has passed, so a warm pod costs its host nothing. launch-timeout bounds it. */
    private static void probe(YamlSection service, ObjectNode container) {
        Optional<Integer> port = service.get("port").as(Scalars.integer(1, 65535));
        ObjectNode probe = container.objectNode();
        ObjectNode exec = container.objectNode();
        words(service.get("ready-command"), exec, "command");
        if (!exec.isEmpty()) {
            probe.set("exec", exec);
        } else if (port.isPresent()) {
            probe.putObject("tcpSocket").put("port", port.get());
        } else {
            service.note("a service with neither port nor ready-command counts as ready as soon as it has started");
            return;
        }
        container.set(
                "startupProbe",
                probe.put("periodSeconds", 1)
                        .put("timeoutSeconds", PROBE_TIMEOUT_SECONDS)
                        .put("failureThreshold", Integer.MAX_VALUE));
    }

    private static void words(YamlValue list, ObjectNode parent, String field) {
        list.list().forEach(word -> parent.withArrayProperty(field).add(word.spelling()));
    }
}
