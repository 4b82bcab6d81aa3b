package dev.podpool.kubelet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/** Finds what would keep a drop-in from taking effect, since the kubelet would not say. */
final class DropInConflicts {
    private DropInConflicts() {}

    /** A kubelet's flags by name. It takes {@code --a=b} and {@code --a b}, and underscores for dashes. */
    static Map<String, String> flags(List<String> arguments) {
        Map<String, String> flags = new HashMap<>();
        for (int i = 0; i < arguments.size(); i++) {
            if (arguments.get(i).startsWith("-")) {
                String[] sides = arguments.get(i).replaceFirst("--?", "").split("=", 2);
                boolean valueFollows =
                        i + 1 < arguments.size() && !arguments.get(i + 1).startsWith("-");
                flags.put(
                        sides[0].replace('_', '-'),
                        sides.length == 2 ? sides[1] : valueFollows ? arguments.get(i + 1) : "true");
            }
        }
        return flags;
    }

    static List<String> byFlags(KubeletSettings wanted, Map<String, String> flags) {
        List<String> problems = new ArrayList<>();
        wanted.values().forEach((setting, value) -> {
            String text = flags.get(setting.flag());
            // Feature gates are the one flag that ranks below files.
            if (text != null
                    && setting != KubeletFlag.FEATURE_GATES
                    && setting.type
                            .parse(text)
                            .filter(given -> setting.type.satisfies(value, given))
                            .isEmpty()) {
                problems.add("the kubelet's flag --%s=%s would override %s: %s; remove the flag and restart the kubelet"
                        .formatted(setting.flag(), text, setting.field, value));
            }
        });
        return problems;
    }

    static List<String> byLaterDropIns(KubeletSettings wanted, Path dropIn, Path folder) {
        List<String> problems = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(path -> path.toString().endsWith(".conf")
                            && path.compareTo(dropIn) > 0
                            && Files.isRegularFile(path))
                    .sorted()
                    .toList()) {
                Object configuration = read(file);
                wanted.values().forEach((setting, value) -> {
                    Object later = setting.in(configuration);
                    if (later != null && !setting.type.satisfies(value, merged(value, later))) {
                        problems.add("%s comes later and would override %s: %s; remove the key there"
                                .formatted(file, setting.field, value));
                    }
                });
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read the drop-ins: " + e, e);
        }
        return problems;
    }

    private static Object merged(Object earlier, Object later) {
        if (earlier instanceof Map<?, ?> first && later instanceof Map<?, ?> second) {
            Map<Object, Object> both = new HashMap<>(first);
            both.putAll(second);
            return both;
        }
        return later;
    }

    private static Object read(Path file) throws IOException {
        try (var in = Files.newInputStream(file)) {
            return new Yaml(new SafeConstructor(new LoaderOptions())).load(in);
        } catch (YAMLException e) {
            throw new IllegalStateException(
                    file + " is not valid YAML, and would stop the kubelet: " + e.getMessage(), e);
        }
    }
}
