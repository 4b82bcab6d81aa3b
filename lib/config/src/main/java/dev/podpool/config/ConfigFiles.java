package dev.podpool.config;

import dev.podpool.config.yaml.Remark;
import dev.podpool.config.yaml.SourceLine;
import dev.podpool.config.yaml.YamlReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a path held at one moment. Two are equal if nothing has changed between them, however the files were replaced.
 *
 * @param texts by file name, in the order of reading
 * @param errors why a file is missing from them
 */
public record ConfigFiles(String path, Map<String, String> texts, List<Remark> errors) {
    public static final ConfigFiles NONE = new ConfigFiles("", Map.of(), List.of());
    static final int MAX_FILES = 2_000;
    static final int MAX_BYTES = YamlReader.MAX_CHARACTERS;

    /** Reads a file, or the {@code .yaml} and {@code .yml} files directly in a directory. */
    public static ConfigFiles read(Path path) {
        Map<String, String> texts = new LinkedHashMap<>();
        List<Remark> errors = new ArrayList<>();
        int room = MAX_BYTES;
        for (Path file : Files.isDirectory(path) ? list(path, errors) : List.of(path)) {
            try (InputStream in = Files.newInputStream(file)) {
                byte[] bytes = in.readNBytes(room + 1);
                room -= bytes.length;
                if (room < 0) {
                    errors.add(error(file, "the config is larger than the limit of " + (MAX_BYTES >> 20) + " MiB"));
                    break;
                }
                texts.put(file.toString(), YamlReader.decode(bytes));
            } catch (IOException e) {
                errors.add(error(file, cause(e)));
            }
        }
        return new ConfigFiles(path.toString(), texts, errors);
    }

    private static List<Path> list(Path directory, List<Remark> errors) {
        try (Stream<Path> entries = Files.list(directory)) {
            List<Path> files = entries.filter(ConfigFiles::isFragment)
                    .limit(MAX_FILES + 1)
                    .sorted()
                    .toList();
            if (!files.isEmpty() && files.size() <= MAX_FILES) {
                return files;
            }
            errors.add(error(
                    directory,
                    files.isEmpty()
                            ? "holds no .yaml or .yml file"
                            : "holds over the limit of " + MAX_FILES + " files"));
        } catch (IOException e) {
            errors.add(error(directory, cause(e)));
        } catch (UncheckedIOException e) {
            errors.add(error(directory, "cannot be read: " + e.getMessage()));
        }
        return List.of();
    }

    /** Hidden names are editors' lock files, and the folders behind the links of a mounted ConfigMap. */
    private static boolean isFragment(Path file) {
        return file.getFileName().toString().matches("(?i)[^.].*\\.ya?ml");
    }

    private static String cause(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or directory";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        return e instanceof CharacterCodingException
                ? "not UTF-8; save it as that"
                : "cannot be read: " + e.getMessage();
    }

    private static Remark error(Path file, String message) {
        return new Remark(new SourceLine(file.toString(), 0), message);
    }
}
