package dev.podpool.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.kubernetes.Contexts.Unusable;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * A kubeconfig file, or a named cluster, user or context in one.
 *
 * @param file the file that holds it, from whose folder its relative paths start
 */
record KubeconfigPart(Path file, String name, JsonNode fields) {
    static final ObjectMapper JSON = new ObjectMapper();
    private static final int MAX_CHARACTERS = 32 << 20;

    static KubeconfigPart read(Path file) {
        var options = new LoaderOptions();
        options.setCodePointLimit(MAX_CHARACTERS);
        options.setWarnOnDuplicateKeys(false);
        options.setMaxAliasesForCollections(1_000);
        try (var in = new UnicodeReader(Files.newInputStream(file))) {
            var text = new StringWriter();
            in.transferTo(text);
            // JSON may be indented with tabs, which SnakeYAML refuses. Inside its strings, a tab is always escaped.
            String yaml = text.toString().stripLeading().startsWith("{")
                    ? text.toString().replace('\t', ' ')
                    : text.toString();
            var documents = new Yaml(new SafeConstructor(options)).loadAll(yaml).iterator();
            Object first = documents.hasNext() ? documents.next() : null;
            if (first != null && !(first instanceof Map)) {
                throw new Unusable(file + " is not a kubeconfig");
            }
            return new KubeconfigPart(file, "", JSON.valueToTree(first == null ? Map.of() : first));
        } catch (IOException e) {
            throw cannotRead(file, e);
        } catch (YAMLException | IllegalArgumentException e) {
            // The parser's message quotes the line, which may hold a token.
            String where = e instanceof MarkedYAMLException marked && marked.getProblemMark() != null
                    ? ", at line " + (marked.getProblemMark().getLine() + 1)
                    : "";
            throw new Unusable(file + " is not valid YAML" + where);
        }
    }

    KubeconfigPart child(String pointer) {
        return new KubeconfigPart(file, name, fields.at(pointer));
    }

    /** An empty text counts as absent. */
    Optional<String> text(String field) {
        return Optional.of(fields.path(field).asText("")).filter(text -> !text.isEmpty());
    }

    boolean flag(String field) {
        return fields.path(field).asBoolean();
    }

    /** The text of the file that the field names. */
    Optional<String> contents(String field) {
        return text(field).map(file::resolveSibling).map(path -> {
            try {
                return new String(Files.readAllBytes(path), UTF_8);
            } catch (IOException e) {
                throw cannotRead(path, e);
            }
        });
    }

    /** The text in {@code FIELD-data}, or else that of the file in {@code FIELD}. */
    Optional<String> pem(String field) {
        try {
            return text(field + "-data")
                    .map(data -> new String(Base64.getDecoder().decode(data.replaceAll("\\s", "")), UTF_8))
                    .or(() -> contents(field));
        } catch (IllegalArgumentException e) {
            throw fault("has a " + field + "-data that is not base64");
        }
    }

    Unusable fault(String predicate) {
        return new Unusable("'%s' in %s %s".formatted(name, file, predicate));
    }

    private static Unusable cannotRead(Path file, IOException cause) {
        return new Unusable("cannot read %s: %s"
                .formatted(
                        file,
                        cause instanceof NoSuchFileException
                                ? "no such file"
                                : cause instanceof AccessDeniedException ? "permission denied" : cause.getMessage()));
    }

    /** The fields are left out, since they may be secrets. */
    @Override
    public String toString() {
        return name;
    }
}
