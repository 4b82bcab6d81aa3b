package dev.podpool.runners.ci;

import dev.podpool.formats.Pem;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.util.function.Function;

/** A file that a connection names. It is read for each use, so a new secret needs no restart. */
public record SecretFile(String path) {
    private static final int MAX_BYTES = 1 << 20;

    public String token() {
        return parse(text -> {
            // The HTTP client would quote a token that it cannot send in its error.
            if (!text.matches("[!-~]+")) {
                throw new IllegalArgumentException("must hold one token and nothing else");
            }
            return text;
        });
    }

    public PrivateKey privateKey() {
        return parse(Pem::privateKey);
    }

    <T> T parse(Function<String, T> parser) {
        try {
            if (!Files.readAttributes(Path.of(path), "isRegularFile").containsValue(true)
                    || Files.size(Path.of(path)) > MAX_BYTES) {
                throw new IllegalArgumentException("must be a file of at most 1 MiB");
            }
            return parser.apply(
                    Files.readString(Path.of(path)).replace("\uFEFF", "").strip());
        } catch (NoSuchFileException e) {
            throw new CiException(path + " does not exist");
        } catch (AccessDeniedException e) {
            throw new CiException(path + " may not be read by this user");
        } catch (CharacterCodingException e) {
            throw new CiException(path + " is not UTF-8 text");
        } catch (IOException e) {
            throw new CiException("cannot read " + path + ": " + e.getMessage());
        } catch (IllegalArgumentException e) {
            throw new CiException(path + " " + e.getMessage());
        }
    }
}
