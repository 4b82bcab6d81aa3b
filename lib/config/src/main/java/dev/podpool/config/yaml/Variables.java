package dev.podpool.config.yaml;

import dev.podpool.client.Configs;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Replaces {@code %(NODEPOOL_X)} in the text before it is parsed, as Nodepool does. An unset variable leaves a mark,
 * which is an error only in a value that is read: not in a comment, nor in a provider that is skipped.
 *
 * <p>The value of an {@code env} item is often a secret, and a config is published on Kafka. So there a variable stays a
 * reference, which the launcher replaces.
 */
public final class Variables {
    private static final Pattern USE = Configs.VARIABLE;
    private static final String MARK = "\uE000";
    private static final Pattern UNSET = Pattern.compile(MARK + "(NODEPOOL_\\w*)" + MARK);

    /** YAML lets no unquoted value start with a percent sign, so a reference is written like this while it is parsed. */
    private static final String KEPT = "\uE001";

    private static final Pattern REFERENCE = Pattern.compile(KEPT + "(\\w+)" + KEPT);
    private static final Pattern WHOLE_LINE = Pattern.compile("(?m)^[ \\t]*" + USE.pattern() + "[ \\t]*$");

    private Variables() {}

    /** Throws {@code IllegalArgumentException} if the values make the text too long, or would publish an env list. */
    public static String substitute(String text, Map<String, String> environment) {
        if (!USE.matcher(text).find()) {
            return text;
        }
        Set<Integer> kept = usesInEnvValues(text);
        var result = new StringBuilder();
        Matcher use = USE.matcher(text);
        while (use.find()) {
            String name = use.group(1);
            String value = environment.getOrDefault(name, MARK + name + MARK);
            boolean keep = kept.contains(use.start()) && environment.containsKey(name);
            use.appendReplacement(result, Matcher.quoteReplacement(keep ? KEPT + name + KEPT : value));
            if (result.length() > YamlReader.MAX_CHARACTERS) {
                throw new IllegalArgumentException("its variables make it longer than the limit of %d MiB"
                        .formatted(YamlReader.MAX_CHARACTERS >> 20));
            }
        }
        return use.appendTail(result).toString();
    }

    /** Writes the references in a compiled pod spec as the config did. */
    public static String withReferences(String podSpec) {
        return REFERENCE.matcher(podSpec).replaceAll("%($1)");
    }

    static Optional<String> unsetIn(String value) {
        return value.contains(MARK)
                ? UNSET.matcher(value).results().findFirst().map(unset -> unset.group(1))
                : Optional.empty();
    }

    /** Parses the text with each use replaced by its position, and returns the positions that end up in env values. */
    private static Set<Integer> usesInEnvValues(String text) {
        // A variable that is alone on its line may stand for keys or items, and then no word can take its place.
        Set<Integer> alone =
                WHOLE_LINE.matcher(text).results().map(line -> line.start(1)).collect(Collectors.toSet());
        Set<Integer> found = new HashSet<>();
        for (Set<Integer> dropped : List.of(Set.<Integer>of(), alone)) {
            String numbered = USE.matcher(text)
                    .replaceAll(use -> dropped.contains(use.start(1)) ? "" : KEPT + use.start() + KEPT);
            List<YamlValue> documents = new YamlReader(new Remarks()).read("", numbered);
            if (!documents.isEmpty()) {
                documents.forEach(document -> collect(Objects.requireNonNull(document.node()), "", found));
                break;
            }
        }
        return found;
    }

    /** @param path the last two keys above the node, with [] after one that holds a list */
    private static void collect(YamlNode node, String path, Set<Integer> found) {
        if (node instanceof YamlNode.Sequence list) {
            list.items().forEach(item -> collect(item, path + "[]", found));
        } else if (node instanceof YamlNode.Mapping map) {
            String parent = path.substring(path.indexOf('\n') + 1);
            map.entries().forEach((key, entry) -> collect(entry.value(), parent + "\n" + key, found));
        } else if (node instanceof YamlNode.Scalar scalar && path.equals("env[]\nvalue")) {
            REFERENCE
                    .matcher(scalar.text())
                    .results()
                    .map(use -> use.group(1))
                    .filter(position -> position.matches("\\d{1,9}"))
                    .forEach(position -> found.add(Integer.valueOf(position)));
        } else if (node instanceof YamlNode.Scalar scalar
                && scalar.plain()
                && scalar.text().startsWith(KEPT)
                && path.matches("(labels|services|\\w*[cC]ontainers)\\[]\nenv(\\[])?")) {
            throw new IllegalArgumentException(
                    "a variable on line " + scalar.line()
                            + " stands for env items, whose values would be published in clear; write the items, with a variable as each value");
        }
    }
}
