package dev.podpool.config;

import static java.util.stream.Collectors.joining;

import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlValue;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Node selectors in the form that a namespace's annotation takes: {@code key=value,...}, or empty for none. */
public final class NodeSelectors {
    private static final String FORM = "must be key=value pairs with commas between them, each key once";

    private NodeSelectors() {}

    /** Text or a map, in one spelling. A cluster refuses every pod of a namespace whose selector it cannot parse. */
    static Optional<String> read(YamlValue selector) {
        return selector.isMap()
                ? Optional.of(format(selector.textMap(NameRules::qualified, NameRules::labelValue)))
                : selector.as(NodeSelectors::parse).map(NodeSelectors::format);
    }

    /** Throws {@code IllegalArgumentException} for anything but equality, which is all that admission knows. */
    public static SortedMap<String, String> parse(String text) {
        SortedMap<String, String> pairs = new TreeMap<>();
        for (String pair : text.isBlank() ? new String[0] : text.split(",", -1)) {
            String[] sides = pair.split("=", -1);
            Scalars.check(sides.length == 2, FORM);
            try {
                String earlier =
                        pairs.put(NameRules.qualified(sides[0].strip()), NameRules.labelValue(sides[1].strip()));
                Scalars.check(earlier == null, FORM);
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(FORM + ", of valid Kubernetes labels", e);
            }
        }
        return pairs;
    }

    public static String format(Map<String, String> pairs) {
        return new TreeMap<>(pairs)
                .entrySet().stream()
                        .map(pair -> pair.getKey() + "=" + pair.getValue())
                        .collect(joining(","));
    }
}
