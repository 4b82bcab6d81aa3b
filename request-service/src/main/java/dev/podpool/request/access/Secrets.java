package dev.podpool.request.access;

import dev.podpool.client.SealingKey;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;

/** The folder of secrets that all front doors of an installation share. Those that are missing are made. */
public record Secrets(Path folder) {
    public static final String SETTING = "PODPOOL_SECRETS_DIR";

    public Path adminTokenFile() {
        return folder.resolve("admin-token");
    }

    public StaticTokens tokens() {
        readOrMake(adminTokenFile(), Secrets::newToken);
        return new StaticTokens(this::readTokens);
    }

    private TokenList readTokens() {
        String admin = read(adminTokenFile()).strip();
        try {
            TokenList.check(admin);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(adminTokenFile() + ": " + e.getMessage(), e);
        }
        Path more = folder.resolve("tokens");
        try {
            return TokenList.parse(admin, more.toString(), Files.exists(more) ? read(more) : "");
        } catch (UncheckedIOException e) {
            return new TokenList(TokenList.parse(admin, "", "").owners(), List.of(String.valueOf(e.getMessage())));
        }
    }

    public SealingKey sealingKey() {
        Path file = folder.resolve("sealing-key");
        try {
            return SealingKey.parse(readOrMake(file, () -> SealingKey.generate().privateKey()));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
    }

    private static String newToken() {
        byte[] random = new byte[24];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    private String readOrMake(Path file, Supplier<String> secret) {
        try {
            if (!Files.exists(file)) {
                make(file, secret.get());
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make " + file + ": " + e, e);
        }
        return read(file).strip();
    }

    /** A temporary file has mode 0600, and a link makes it appear whole or not at all. */
    private void make(Path file, String secret) throws IOException {
        Path draft = Files.createTempFile(Files.createDirectories(folder), ".secret", null);
        try {
            Files.writeString(draft, secret + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC);
            Files.createLink(file, draft);
        } catch (FileAlreadyExistsException e) {
            // A replica that shares the folder was first, and its secret is the one to use.
        } finally {
            Files.delete(draft);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file).replace("\uFEFF", "");
        } catch (IOException e) {
            String cause = e instanceof CharacterCodingException
                    ? "it is not UTF-8 text"
                    : Files.exists(file) ? "it is not a readable file" : "it does not exist";
            throw new UncheckedIOException("cannot read " + file + ": " + cause, e);
        }
    }
}
