package dev.podpool.kafka;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * How the programs of a standalone's owner get into its broker with no settings. The standalone leaves a note that only
 * its owner can read: a line with its process id, and then client properties.
 */
public final class LocalLogin {
    private static final Pattern LOOPBACK = Pattern.compile("(?:127\\.0\\.0\\.1|localhost):(\\d{1,5})");
    private static final Pattern WRITER = Pattern.compile("# process (\\d{1,18})\\n");

    private LocalLogin() {}

    /** Where the note of the standalone whose broker has this port is. */
    public static Path note(Map<String, String> environment, int port) {
        Function<String, Optional<Path>> folder = name -> Optional.ofNullable(environment.get(name))
                .filter(value -> !value.isBlank())
                .map(Path::of);
        return folder.apply("XDG_STATE_HOME")
                .orElse(folder.apply("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".local/state"))
                .resolve("podpool/kafka-" + port + ".properties");
    }

    /** The text of this process's note. */
    public static String textOf(String clientProperties) {
        return "# process " + ProcessHandle.current().pid() + "\n" + clientProperties;
    }

    /** Adds the login of the standalone at {@code bootstrap.servers}, unless the properties name a protocol. */
    public static Map<String, String> addTo(Map<String, String> properties, Map<String, String> environment) {
        Matcher server = LOOPBACK.matcher(
                properties.getOrDefault("bootstrap.servers", "").strip());
        if (!server.matches() || properties.containsKey("security.protocol")) {
            return properties;
        }
        Path note = note(environment, Integer.parseInt(server.group(1)));
        Map<String, String> all = new HashMap<>();
        try {
            String text = Files.isReadable(note) ? Files.readString(note) : "";
            Matcher writer = WRITER.matcher(text);
            // A standalone that was killed leaves its note, and some other Kafka may have the port by now.
            if (writer.lookingAt()
                    && ProcessHandle.of(Long.parseLong(writer.group(1))).isPresent()) {
                all.putAll(parse(text));
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot read " + note, e);
        }
        all.putAll(properties);
        return all;
    }

    /** Reads the text of a file of client properties. */
    public static Map<String, String> parse(String text) throws IOException {
        var loaded = new Properties();
        loaded.load(new StringReader(text.replace("\uFEFF", "")));
        return loaded.stringPropertyNames().stream().collect(Collectors.toMap(key -> key, loaded::getProperty));
    }
}
