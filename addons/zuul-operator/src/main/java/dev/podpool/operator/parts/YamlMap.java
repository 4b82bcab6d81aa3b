package dev.podpool.operator.parts;

import dev.podpool.config.yaml.Remarks;
import dev.podpool.config.yaml.YamlReader;
import dev.podpool.operator.plan.InvalidSpecException;
import dev.podpool.operator.plan.SecretData;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A map in a user's YAML file, to be passed on to another program with a few keys changed. Every other value keeps
 * its spelling, so that program reads it as it would have read the original, and no alias is expanded.
 */
final class YamlMap {
    /** Nodepool replaces these before it parses, so they may stand where YAML allows no percent sign. */
    private static final String VARIABLE = "%(NODEPOOL_";

    private static final String MASKED_VARIABLE = "\uE000(NODEPOOL_";

    private final String file;
    private final MappingNode node;

    private YamlMap(String file, MappingNode node) {
        this.file = file;
        this.node = node;
    }

    static YamlMap empty() {
        return parse("", "{}");
    }

    static YamlMap parse(String file, String text) {
        if (!SecretData.isUtf8(text)) {
            throw new InvalidSpecException(file + " is not UTF-8; save it as that");
        }
        String masked = text.replace(VARIABLE, MASKED_VARIABLE);
        // This reader has the limits and the messages. The library alone never returns from a map that merges itself.
        var report = new Remarks();
        int documents = new YamlReader(report).read(file, masked).size();
        if (!report.errors().isEmpty()) {
            throw new InvalidSpecException(report.errors().get(0).toString());
        }
        if (documents != 1) {
            throw new InvalidSpecException("%s must hold one YAML document, not %s".formatted(file, documents));
        }
        var options = new LoaderOptions();
        options.setMaxAliasesForCollections(Integer.MAX_VALUE);
        options.setMergeOnCompose(true);
        return of(file, new Yaml(options).compose(new StringReader(masked)), "the top level");
    }

    private static YamlMap of(String file, Node node, String what) {
        if (node instanceof MappingNode map) {
            return new YamlMap(file, map);
        }
        throw new InvalidSpecException("%s: %s must be a map".formatted(file, what));
    }

    Optional<String> text(String key) {
        return get(key).map(value ->
                value instanceof ScalarNode scalar ? scalar.getValue().replace(MASKED_VARIABLE, VARIABLE) : null);
    }

    YamlMap map(String key) {
        return of(
                file,
                get(key).orElseThrow(() -> new InvalidSpecException("%s: there is no key '%s'".formatted(file, key))),
                key);
    }

    List<YamlMap> list(String key) {
        return get(key).map(value -> {
                    if (value instanceof SequenceNode list) {
                        return list.getValue().stream()
                                .map(item -> of(file, item, "each of " + key))
                                .toList();
                    }
                    throw new InvalidSpecException("%s: %s must be a list".formatted(file, key));
                })
                .orElse(List.of());
    }

    /** A copy with another value: a {@code YamlMap}, or plain Java data. */
    YamlMap with(String key, Object value) {
        return withNode(key, value instanceof YamlMap map ? map.node : new Yaml().represent(value));
    }

    YamlMap withList(String key, List<YamlMap> items) {
        return withNode(
                key,
                new SequenceNode(
                        Tag.SEQ, items.stream().<Node>map(item -> item.node).toList(), FlowStyle.BLOCK));
    }

    YamlMap withEach(String key, UnaryOperator<YamlMap> change) {
        return withList(key, list(key).stream().map(change).toList());
    }

    String toYaml() {
        var options = new DumperOptions();
        options.setSplitLines(false);
        var text = new StringWriter();
        new Yaml(options).serialize(node, text);
        return text.toString().replace(MASKED_VARIABLE, VARIABLE);
    }

    private YamlMap withNode(String key, Node value) {
        var entries = new ArrayList<>(node.getValue());
        entries.removeIf(entry -> hasKey(entry, key));
        entries.add(new NodeTuple(new Yaml().represent(key), value));
        return new YamlMap(file, new MappingNode(Tag.MAP, entries, FlowStyle.BLOCK));
    }

    /** As in Python, the last of two equal keys counts. */
    private Optional<Node> get(String key) {
        return node.getValue().stream()
                .filter(entry -> hasKey(entry, key))
                .reduce((first, second) -> second)
                .map(NodeTuple::getValueNode)
                .filter(value -> !value.getTag().equals(Tag.NULL));
    }

    private static boolean hasKey(NodeTuple entry, String key) {
        return entry.getKeyNode() instanceof ScalarNode name && name.getValue().equals(key);
    }
}
