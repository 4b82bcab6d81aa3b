package dev.podpool.cli.jobs;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.cli.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads variables as {@code docker run} does. No message shows a value, or a line that might be part of one. */
final class EnvFile {
    private static final int MAX_BYTES = 200 << 10;
    private static final String NAME = "[A-Za-z_][A-Za-z0-9_]*";

    private EnvFile() {}

    /** @param own this process's variables, for a name without a value */
    static Map<String, String> read(Path file, Map<String, String> own) {
        Map<String, String> variables = new LinkedHashMap<>();
        List<String> lines = text(file).lines().toList();
        for (int number = 1; number <= lines.size(); number++) {
            String line = lines.get(number - 1).stripLeading();
            if (!line.isEmpty() && !line.startsWith("#")) {
                add(line.contains("=") ? line : line.strip(), own, variables, file + ", line " + number);
            }
        }
        return variables;
    }

    /** Adds {@code NAME=VALUE}, or {@code NAME} if this process has it. */
    static void add(String entry, Map<String, String> own, Map<String, String> variables, String where) {
        String[] parts = entry.split("=", 2);
        if (!parts[0].matches(NAME)) {
            throw new IllegalArgumentException(
                    where + ": write NAME=VALUE or NAME, with only letters, digits and _ in the name");
        }
        String value = parts.length == 2 ? parts[1] : own.get(parts[0]);
        if (value != null) {
            variables.put(parts[0], value);
        }
    }

    private static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new IllegalArgumentException(file + " is larger than " + (MAX_BYTES >> 10) + " KiB");
            }
            // PowerShell saves UTF-16, with a byte order mark.
            boolean wide = bytes.length > 1 && (bytes[0] & 0xfe) == 0xfe && (bytes[1] & 0xfe) == 0xfe;
            return (wide ? UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(file + " is not UTF-8 text", e);
        } catch (IOException e) {
            throw new IllegalArgumentException("cannot read " + FileErrors.describe(e), e);
        }
    }
}
