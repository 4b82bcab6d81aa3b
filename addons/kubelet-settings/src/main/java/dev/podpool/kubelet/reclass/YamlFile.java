package dev.podpool.kubelet.reclass;

import dev.podpool.config.yaml.Remarks;
import dev.podpool.config.yaml.YamlNode;
import dev.podpool.config.yaml.YamlReader;
import dev.podpool.config.yaml.YamlValue;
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
    static Map<String, WrittenValue> read(Path file, String name) {
        YamlNode top = document(file, name);
        if (top instanceof YamlNode.Mapping mapping) {
            return entries(mapping, new ValueOrigin(name, 1, ""), true);
        }
        if (top == null) {
            return Map.of();
        }
        throw new ModelException(
                new ValueOrigin(name, top.line(), ""), "expected a map, with keys such as classes and parameters");
    }

    private static @Nullable YamlNode document(Path file, String name) {
        if (file.toFile().length() > MAX_BYTES) {
            throw new ModelException(name + ": is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
        }
        var report = new Remarks();
        List<YamlValue> documents;
        try {
            documents = new YamlReader(report).read(name, YamlReader.decode(Files.readAllBytes(file)));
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

    private static WrittenValue source(YamlNode node, ValueOrigin origin) {
        if (node instanceof YamlNode.Mapping mapping) {
            return new WrittenValue.Mapping(entries(mapping, origin, false), origin);
        }
        if (node instanceof YamlNode.Sequence sequence) {
            List<WrittenValue> items = new ArrayList<>();
            for (YamlNode item : sequence.items()) {
                items.add(
                        source(item, origin.below(String.valueOf(items.size())).at(item.line())));
            }
            return new WrittenValue.Sequence(items, origin);
        }
        return WrittenValue.of(typed((YamlNode.Scalar) node), origin);
    }

    private static Map<String, WrittenValue> entries(YamlNode.Mapping mapping, ValueOrigin origin, boolean top) {
        Map<String, WrittenValue> entries = new LinkedHashMap<>();
        for (YamlNode.Entry entry : mapping.entries().values()) {
            String key = PythonScalars.str(typed(entry.key()));
            ValueOrigin place = top && key.equals("parameters") ? origin : origin.below(key);
            entries.put(key, source(entry.value(), place.at(entry.line())));
        }
        return entries;
    }

    private static @Nullable Object typed(YamlNode.Scalar scalar) {
        return scalar.plain() ? PythonScalars.plainScalar(scalar.text()) : scalar.text();
    }
}
