package dev.podpool.request.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.runtime.ServiceSettings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
                "\uFEFF0123456789abcdef admin\r\n\r\n# CI\r\n  fedcba98#76543210\ttenant\u00a0 Blue Team  # nightly\r\n"
                        + "'quoted-0123456789' Tenant \"red\" name = \"Night Build\"\nshouted-123456789 ADMIN name=ada");

        assertThat(owner(tokens, "0123456789abcdef")).isEqualTo("admin of null");
        assertThat(owner(tokens, "fedcba98#76543210")).isEqualTo("Blue Team of Blue Team");
        assertThat(owner(tokens, "quoted-0123456789")).isEqualTo("Night Build of red");
        assertThat(owner(tokens, "shouted-123456789")).isEqualTo("ada of null");
        assertThat(owner(tokens, Files.readString(folder.resolve("admin-token")).strip()))
                .isEqualTo("admin of null");
        assertThat(tokens.faults()).isEmpty();
        assertThat(tokens.owner("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "0123456789abcdef, expected 'TOKEN admin'",
        "0123456789abcdef blue, expected 'TOKEN admin'",
        "0123456789abcdef admin of blue, expected 'TOKEN admin'",
        "0123 tenant blue, at least 16",
        "another-0123456789 tenant name=ci, expected 'TOKEN admin'",
        "another-0123456789 tenant blue nmae=ci, expected 'TOKEN admin'",
        "another-0123456789 tenant blue name=, expected 'TOKEN admin'",
        "another-0123456789 tenant *, * is none",
        "another-0123456789 tenant bl\u200bue, invisible",
        "0123456789abcdef tenant red, already belongs to someone else"
    })
    void aBadLineIsNamedButNotQuotedAndStopsNoStart(String line, String cause) throws IOException {
        StaticTokens tokens = tokens("0123456789abcdef tenant blue\n" + line + "\ngood-token-0123456 admin");

        assertThat(tokens.faults())
                .singleElement()
                .asString()
                .contains("tokens:2", cause)
                .doesNotContain("0123456789");
        assertThat(tokens.owner("good-token-0123456")).isPresent();
    }

    @Test
    void theLastGoodFileStaysInForce() throws IOException {
        StaticTokens tokens = tokens("0123456789abcdef tenant blue");
        Caller caller = tokens.owner("0123456789abcdef").orElseThrow();

        Files.writeString(folder.resolve("tokens"), "");
        tokens.reload();
        for (Charset encoding : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16)) {
            Files.writeString(folder.resolve("tokens"), "fedcba9876543210 tenant red\noops", encoding);
            tokens.reload();
            tokens.reload();
            assertThat(caller.isValid()).isTrue();
            assertThat(tokens.owner("fedcba9876543210")).isEmpty();
            assertThat(tokens.faults()).singleElement().asString().endsWith("the tokens from before stay in force");
        }

        Files.writeString(folder.resolve("tokens"), "fedcba9876543210 tenant red");
        tokens.reload();
        tokens.reload();
        assertThat(caller.isValid()).isFalse();
        assertThat(owner(tokens, "fedcba9876543210")).isEqualTo("red of red");
        assertThat(tokens.faults()).isEmpty();
    }

    private static String owner(StaticTokens tokens, String token) {
        return tokens.owner(token)
                .map(caller -> caller.name() + " of " + caller.tenant())
                .orElseThrow();
    }

    @Test
    void anEmptyAdminTokenOpensNothing() throws IOException {
        Files.writeString(folder.resolve("admin-token"), "\n");

        assertThatThrownBy(() -> new Secrets(folder).tokens()).hasMessageContaining("at least 16");
    }

    @Test
    void jwtsNeedAnIssuerAndAnAudience() {
        var keysOnly = new ServiceSettings(Map.of("PODPOOL_JWT_JWKS_URL", "https://login.example/keys"));

        assertThatThrownBy(() -> new JwtCallers(keysOnly.as(JwtSettings.class)))
                .hasMessageStartingWith("PODPOOL_JWT_ISSUER is not set");
    }
}
