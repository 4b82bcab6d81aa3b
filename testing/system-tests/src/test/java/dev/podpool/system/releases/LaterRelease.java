package dev.podpool.system.releases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.TrustedRecord;
import dev.podpool.testbed.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.tools.ToolProvider;
import org.apache.avro.Schema;
import org.apache.avro.compiler.specific.SpecificCompiler;
import org.apache.avro.generic.GenericData;
import org.apache.avro.idl.IdlReader;

/**
 * Builds the event classes of a release that does not exist yet, from today's IDL. Each record of {@link #WITH_FIELD} gains
 * a field, and each enum of {@link #WITH_SYMBOL} gains a symbol in front, which changes the encoding of all its others.
 */
final class LaterRelease {
    static final String SYMBOL = "ADDED";

    private static final List<String> WITH_FIELD =
            List.of("NodesRequested", "NodeStatus", "Node", "RequestStatus", "ConfigInForce");
    private static final List<String> WITH_SYMBOL = List.of("NodePhase", "NodeState", "RequestState");

    private LaterRelease() {}

    /** Returns the folder of classes, to go in front of today's. */
    static Path build(Path folder) throws IOException {
        Path idl = Files.createDirectories(folder.resolve("idl"));
        Path sources = Files.createDirectories(folder.resolve("sources"));
        for (Path file : filesIn(Programs.home().resolve("schemas/src/main/avro"))) {
            String text = Files.readString(file)
                    .replaceAll(
                            "(?s)(\nrecord (" + String.join("|", WITH_FIELD) + ") \\{.*?)\n}",
                            "$1\n  string added = \"later\";\n}")
                    .replaceAll("enum (" + String.join("|", WITH_SYMBOL) + ") \\{", "$0 " + SYMBOL + ",");
            Files.writeString(idl.resolve(file.getFileName().toString()), text);
        }
        Set<Schema> schemas = new HashSet<>();
        for (Path file : filesIn(idl)) {
            schemas.addAll(new IdlReader().parse(file).getNamedSchemas().values());
        }
        var generator = new SpecificCompiler(schemas);
        generator.setStringType(GenericData.StringType.String);
        generator.setRecordSpecificClass(TrustedRecord.class.getName());
        generator.compileToDestination(null, sources.toFile());

        Path classes = Files.createDirectories(folder.resolve("classes"));
        List<String> javac = new ArrayList<>(List.of(
                "-proc:none", "-nowarn", "-d", classes.toString(), "-cp", System.getProperty("java.class.path")));
        for (Path source : filesIn(sources)) {
            String text = Files.readString(source);
            if (text.contains("\\\"added\\\"") || text.contains(SYMBOL)) {
                javac.add(Files.writeString(source, withTodaysConstructor(text)).toString());
            }
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac.toArray(String[]::new)))
                .isZero();
        return classes;
    }

    /** The rest of the code is today's, which never sets the new field and calls the constructor that lacks it. */
    private static String withTodaysConstructor(String source) {
        return source.replaceFirst(
                        "(?s)(  public \\w+\\([^)]*), java.lang.String added\\)( \\{.*?)this.added = added;\\s*}",
                        "$0\n$1)$2}")
                .replaceFirst("private java.lang.String added;", "private java.lang.String added = \"later\";");
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        try (var files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }
}
