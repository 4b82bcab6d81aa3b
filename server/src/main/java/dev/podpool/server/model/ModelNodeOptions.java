package dev.podpool.server.model;

import dev.podpool.kubelet.KubeletSettings;
import dev.podpool.kubelet.reclass.ModelException;
import dev.podpool.kubelet.reclass.ModelNode;
import dev.podpool.kubelet.reclass.ReclassModel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that pick one node of a model. */
final class ModelNodeOptions {
    @Option(
            names = "--model",
            required = true,
            paramLabel = "DIR",
            description = "The folder that holds classes/ and nodes/.")
    Path model;

    @Option(
            names = "--node",
            required = true,
            paramLabel = "NAME",
            description = "A full name, or a host name that only one node has.")
    String name;

    @Option(
            names = "--cluster",
            paramLabel = "NAME",
            description = "Which cluster, if the model has several with such a node.")
    Optional<String> cluster = Optional.empty();

    @Option(
            names = "--fact",
            paramLabel = "NAME=VALUE",
            description = "What the host reports to class_mapping, such as node_control_ip=10.0.0.7.")
    Map<String, String> facts = new HashMap<>();

    ModelNode node() {
        return new ReclassModel(model, cluster).node(name, facts);
    }

    KubeletSettings kubelet() {
        return KubeletSettings.of(node())
                .orElseThrow(() -> new ModelException(
                        name + " runs no kubelet: neither kubernetes:master nor kubernetes:pool is enabled for it"));
    }
}
