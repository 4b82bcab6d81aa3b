package dev.podpool.kubelet.reclass;

import java.util.List;

/**
 * A host of the model.
 *
 * @param classes in the order in which they merge
 */
public record ModelNode(String name, List<String> classes, List<String> applications, NodeParameters parameters) {}
