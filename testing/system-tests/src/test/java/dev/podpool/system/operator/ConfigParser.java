package dev.podpool.system.operator;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Python's parser, called as Zuul calls it. */
final class ConfigParser {
    private static final List<String> PIECES = List.of(
            "a",
            "b c",
            " ",
            "\t",
            "\n",
            "\n\n",
            "%",
            "%%",
            "%(password)s",
            "%(_nothing)s",
            "#",
            ";",
            "=",
            ":",
            "\"",
            "'",
            "\\",
            "\n[keystore]\n",
            "\npassword=x",
            "\u00e9",
            "\u00a0",
            "\u2028",
            "\u0085",
            "\f",
            "\ud83d\ude00");
    private static final String READ = """
            import configparser, json, sys
            config = configparser.ConfigParser()
            config.read(sys.argv[1], encoding="utf-8")
            print(json.dumps({name: dict(config.items(name)) for name in config.sections()}))
            """;

    private ConfigParser() {}

    static Map<String, String> awkwardValues(long seed) {
        var random = new Random(seed);
        Map<String, String> values = new TreeMap<>();
        for (int key = 0; key < 1000; key++) {
            values.put(
                    "key" + key,
                    random.ints(random.nextInt(6), 0, PIECES.size())
                            .mapToObj(PIECES::get)
                            .collect(Collectors.joining()));
        }
        return values;
    }

    static Map<String, Map<String, String>> read(String text) throws IOException {
        try (var scratch = new Scratch()) {
            String json = Programs.run(List.of(
                    "/usr/bin/python3",
                    "-c",
                    READ,
                    scratch.write("zuul.conf", text).toString()));
            return new ObjectMapper().readValue(json, new TypeReference<>() {});
        }
    }
}
