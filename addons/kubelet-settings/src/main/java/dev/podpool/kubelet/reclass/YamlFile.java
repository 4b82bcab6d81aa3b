package dev.podpool.kubelet.reclass;

import dev.podpool.config.yaml.Node;
import dev.podpool.config.yaml.Report;
import dev.podpool.config.yaml.Value;
import dev.podpool.config.yaml.YamlReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one file of a model with the types that Python gives its values, and keeps the line of each. */
final class YamlFile {
    private static final int MAX_BYTES = 2 << 20;

    private YamlFile() {}

    /** The file's top-level keys. Key paths start below {@code parameters}, as references do. */
    static Map<String, Source> read(Path file, String name) {
        Node top = document(file, name);
        if (top instanceof Node.Mapping mapping) {
            return entries(mapping, new Origin(name, 1, ""), true);
        }
        if (top == null) {
            return Map.of();
        }
        throw new ModelException(
                new Origin(name, top.line(), ""), "expected a map, with keys such as classes and parameters");
    }

    private static @Nullable Node document(Path file, String name) {
        if (file.toFile().length() > MAX_BYTES) {
            throw new ModelException(name + ": is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
        }
        var report = new Report();
        List<Value> documents;
        try {
            documents = YamlReader.lenient(report).read(name, YamlReader.decode(Files.readAllBytes(file)));
        } catch (IOException e) {
            throw new ModelException(name + ": cannot be read as UTF-8: " + e.getMessage());
        }
        if (!report.errors().isEmpty()) {
            throw new ModelException(report.errors().get(0).toString());
        }
        if (documents.size() > 1) {
            throw new ModelException(documents.get(1).place() + ": a second YAML document, where one is expected");
        }
        return documents.isEmpty() || !documents.get(0).present()
                ? null
                : documents.get(0).node();
    }

    private static Source source(Node node, Origin origin) {
        if (node instanceof Node.Mapping mapping) {
            return new Source.Mapping(entries(mapping, origin, false), origin);
        }
        if (node instanceof Node.Sequence sequence) {
            List<Source> items = new ArrayList<>();
            for (Node item : sequence.items()) {
                items.add(
                        source(item, origin.below(String.valueOf(items.size())).at(item.line())));
            }
            return new Source.Sequence(items, origin);
        }
        return Source.of(typed((Node.Scalar) node), origin);
    }

    private static Map<String, Source> entries(Node.Mapping mapping, Origin origin, boolean top) {
        Map<String, Source> entries = new LinkedHashMap<>();
        for (Node.Entry entry : mapping.entries().values()) {
            String key = Python.str(typed(entry.key()));
            Origin place = top && key.equals("parameters") ? origin : origin.below(key);
            entries.put(key, source(entry.value(), place.at(entry.line())));
        }
        return entries;
    }

    private static @Nullable Object typed(Node.Scalar scalar) {
        return scalar.plain() ? Python.plainScalar(scalar.text()) : scalar.text();
    }
}
