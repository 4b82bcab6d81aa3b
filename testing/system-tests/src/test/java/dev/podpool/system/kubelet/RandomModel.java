package dev.podpool.system.kubelet;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A small model made from a seed. A key's first letter says what it usually holds (scalar, list or map), and it refers
 * to keys of lower numbers, so most models resolve; now and then a value breaks those habits.
 */
final class RandomModel {
    private static final int CLASSES = 6;
    private static final int KEYS = 4;
    private static final List<String> SCALARS = List.of(
            "word",
            "'5'",
            "5",
            "-0x1F",
            "010",
            "08",
            "0o10",
            "0b11",
            "1_000",
            "1:30",
            "1:30.5",
            "1.10",
            "1e3",
            "1.0e+3",
            "1.5e+16",
            "0.00001",
            "-.5",
            "12345678901234567890123",
            "yes",
            "No",
            "OFF",
            "y",
            "tRue",
            "null",
            "~",
            "''",
            "\"it's\"",
            "'a\\b'",
            "'\\${s0}'",
            "'\\\\${s0}'",
            "'$'",
            "'}'",
            "'\\$[x]'",
            "10.0.0.1");
    private static final List<String> OPTIONS = List.of(
            "allow_none_override: true",
            "allow_scalar_over_dict: true",
            "allow_scalar_over_list: true",
            "allow_list_over_scalar: true",
            "allow_dict_over_scalar: true",
            "strict_constant_parameters: false",
            "ignore_overwritten_missing_references: false",
            "ignore_class_notfound: true");

    private final Random random;

    private RandomModel(long seed) {
        random = new Random(seed * 7919);
    }

    static void write(long seed, Path folder) throws IOException {
        var model = new RandomModel(seed);
        Files.createDirectories(folder.resolve("classes/c"));
        Files.createDirectories(folder.resolve("nodes"));
        Files.writeString(
                folder.resolve("reclass-config.yml"),
                OPTIONS.stream().filter(option -> model.oneIn(5)).collect(joining(", ", "{", "}")));
        Files.writeString(
                folder.resolve("classes/base.yml"),
                IntStream.range(0, KEYS)
                        .mapToObj(n -> "  s%d: %d\n  l%d: [%d]\n  m%d: {s: %d}\n".formatted(n, n, n, n, n, n))
                        .collect(joining("", "parameters:\n  pick: s\n  first: c.0\n", "")));
        for (int i = 0; i < CLASSES; i++) {
            Files.writeString(folder.resolve("classes/c/" + i + ".yml"), model.file(i, "", "."));
        }
        Files.writeString(folder.resolve("nodes/n.example.yml"), model.file(CLASSES, "base, '${first}', ", "c."));
    }

    private String file(int classesBelow, String firstClasses, String prefix) {
        String classes = classesBelow == 0
                ? ""
                : some(4, () -> oneIn(80) ? "absent" : "'" + prefix + random.nextInt(classesBelow) + "'");
        var text = new StringBuilder("classes: [" + firstClasses + classes + "]\nparameters:\n");
        for (int i = random.nextInt(5); i > 0; i--) {
            char kind = kind();
            int number = random.nextInt(KEYS);
            String mark = oneIn(8) ? "~" : oneIn(25) ? "=" : "";
            text.append("  %s%s%d: %s\n".formatted(mark, kind, number, value(kind, number, 2)));
        }
        return text.toString();
    }

    private String value(char usualKind, int keysBelow, int depth) {
        char kind = oneIn(60) ? kind() : usualKind;
        if (keysBelow > 0 && oneIn(3)) {
            return "'" + reference(kind, keysBelow) + "'";
        }
        if (kind == 'l') {
            return "[" + some(depth + 1, () -> value(kind(), keysBelow, depth - 1)) + "]";
        }
        if (kind == 'm') {
            return "{"
                    + some(depth + 1, () -> {
                        char key = kind();
                        return key + ": " + value(key, keysBelow, depth - 1);
                    })
                    + "}";
        }
        return keysBelow > 0 && oneIn(4)
                ? "'<" + reference('s', keysBelow) + ">'"
                : "\n    " + SCALARS.get(random.nextInt(SCALARS.size())) + " ";
    }

    private String reference(char kind, int keysBelow) {
        int number = random.nextInt(keysBelow);
        if (oneIn(40)) {
            return "${missing}";
        }
        if (kind == 's' && oneIn(3)) {
            return oneIn(2) ? "${m" + number + ":${pick}}" : "${_reclass_:name:short}";
        }
        return "${" + kind + number + "}";
    }

    private String some(int fewerThan, Supplier<String> item) {
        return Stream.generate(item).limit(random.nextInt(fewerThan)).collect(joining(", "));
    }

    private char kind() {
        return "sslm".charAt(random.nextInt(4));
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }
}
