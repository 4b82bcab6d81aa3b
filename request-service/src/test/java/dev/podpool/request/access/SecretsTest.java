package dev.podpool.request.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.runtime.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
    @TempDir
    Path folder;

    private StaticTokens tokens(String text) throws IOException {
        Files.writeString(folder.resolve("tokens"), text);
        return new Secrets(folder).tokens();
    }

    @Test
    void replicasThatStartTogetherAgreeOnTheKey() {
        assertThat(IntStream.range(0, 8)
                        .parallel()
                        .mapToObj(i -> new Secrets(folder).sealingKey().publicKey())
                        .distinct())
                .hasSize(1);
    }

    @Test
    void theTokensFileReadsAsPeopleSaveIt() throws IOException {
        StaticTokens tokens = tokens(
                "\uFEFF0123456789abcdef admin\r\n\r\n# CI\r\n  fedcba98#76543210\ttenant\u00a0 Blue Team  # nightly\r\n");

        assertThat(tokens.owner("0123456789abcdef")).contains(Caller.ADMIN);
        assertThat(tokens.owner("fedcba98#76543210")).contains(Caller.ofTenant("Blue Team"));
        assertThat(tokens.owner(Files.readString(folder.resolve("admin-token")).strip()))
                .contains(Caller.ADMIN);
        assertThat(tokens.owner("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "0123456789abcdef, expected 'TOKEN admin'",
        "0123456789abcdef blue, expected 'TOKEN admin'",
        "0123456789abcdef admin of blue, expected 'TOKEN admin'",
        "0123 tenant blue, at least 16",
        "0123456789abcdef tenant red, already belongs to someone else"
    })
    void aBadLineIsNamedButNotQuoted(String line, String cause) {
        assertThatThrownBy(() -> tokens("0123456789abcdef tenant blue\n" + line))
                .hasMessageContainingAll("tokens:2", cause)
                .hasMessageNotContaining("abcdef");
    }

    @Test
    void anEmptyAdminTokenOpensNothing() throws IOException {
        Files.writeString(folder.resolve("admin-token"), "\n");

        assertThatThrownBy(() -> new Secrets(folder).tokens()).hasMessageContaining("at least 16");
    }

    @Test
    void jwtsNeedAnIssuerAndAnAudience() {
        var keysOnly = new Settings(Map.of("PODPOOL_JWT_JWKS_URL", "https://login.example/keys"));

        assertThatThrownBy(() -> JwtCallers.properties(keysOnly))
                .hasMessageStartingWith("PODPOOL_JWT_ISSUER is not set");
    }
}
