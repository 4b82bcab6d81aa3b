package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Puts a node's classes in merging order: depth first, each once, and a file's classes before the file itself. */
final class ClassOrder {
    private static final int MAX_DEPTH = 200;

    private final ModelInventory inventory;
    private final List<WrittenValue.Mapping> layers = new ArrayList<>();
    private final Set<String> merged = new LinkedHashSet<>();
    private final Set<String> open = new LinkedHashSet<>();
    private final Set<String> applications = new LinkedHashSet<>();
    /** How many layers there were when the walk last stood at the node itself. */
    private int settled;

    private ClassOrder(ModelInventory inventory) {
        this.inventory = inventory;
    }

    static ModelNode of(ClassOrNode node, ModelInventory inventory) {
        var ancestry = new ClassOrder(inventory);
        ReclassOptions options = inventory.options();
        if (options.isOn("automatic_parameters", true)) {
            var automatic = new ValueOrigin("(automatic)", 0, "");
            String environment = node.environment().orElse(options.text("default_environment", "base"));
            for (Map<String, ?> part : List.<Map<String, ?>>of(
                    Map.of("name", Map.of("full", node.name())),
                    Map.of("name", Map.of("short", ReclassModel.hostName(node.name()))),
                    Map.of("environment", environment))) {
                ancestry.layers.add(WrittenValue.mapping(Map.of("_reclass_", part), automatic));
            }
        }
        ancestry.add(node, 0);
        return new ModelNode(
                node.name(),
                List.copyOf(ancestry.merged),
                List.copyOf(ancestry.applications),
                new NodeParameters(ancestry.layers, options));
    }

    private void add(ClassOrNode entity, int firstLayer) {
        for (WrittenValue mention : entity.classes()) {
            if (open.isEmpty()) {
                settled = layers.size();
            }
            String name = absolute(className(mention, firstLayer), entity.name());
            if (!merged.contains(name)) {
                addClass(name, mention.origin());
            }
        }
        layers.add(entity.parameters());
        for (String application : entity.applications()) {
            if (application.startsWith("~")) {
                applications.remove(application.substring(1));
            } else {
                applications.add(application);
            }
        }
    }

    private void addClass(String name, ValueOrigin mention) {
        Optional<ClassOrNode> found = inventory.classNamed(name);
        if (found.isEmpty()) {
            if (inventory.options().mayBeMissing(name)) {
                return;
            }
            throw new ModelException(mention, "there is no class " + name);
        }
        if (!open.add(name)) {
            throw new ModelException(mention, "classes include each other: " + String.join(" > ", open) + " > " + name);
        }
        if (open.size() > MAX_DEPTH) {
            throw new ModelException(mention, "classes are nested more than " + MAX_DEPTH + " deep");
        }
        add(found.get(), layers.size());
        open.remove(name);
        merged.add(name);
    }

    /** A reference sees the classes before it in the same file, or else the node's classes that are complete. */
    private String className(WrittenValue mention, int firstLayer) {
        if (!(mention instanceof WrittenValue.Interpolated name)) {
            return ReclassOptions.text(mention);
        }
        try {
            return new NodeParameters(layers.subList(firstLayer, layers.size()), inventory.options()).text(name);
        } catch (NodeParameters.Unresolved e) {
            return new NodeParameters(layers.subList(0, settled), inventory.options()).text(name);
        }
    }

    /** Each leading dot drops one part from the end of the mentioning file's name. */
    private static String absolute(String name, String mentionedBy) {
        if (!name.startsWith(".")) {
            return name;
        }
        String base = mentionedBy;
        int dots = 0;
        for (; name.startsWith(".", dots); dots++) {
            base = base.substring(0, Math.max(0, base.lastIndexOf('.')));
        }
        return (base.isEmpty() ? "" : base + ".") + name.substring(dots);
    }
}
