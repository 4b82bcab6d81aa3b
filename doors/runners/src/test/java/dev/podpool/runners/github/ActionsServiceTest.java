package dev.podpool.runners.github;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActionsServiceTest {
    @ParameterizedTest
    @CsvSource({
        "https://github.com, https://api.github.com",
        "https://www.GitHub.com, https://api.github.com",
        "https://acme.ghe.com, https://api.acme.ghe.com",
        "https://github.com.example:8443, https://github.com.example:8443/api/v3"
    })
    void theRestApiIsWhereGitHubsOwnClientLooksForIt(String url, String api) {
        assertThat(ActionsService.restBase(url)).isEqualTo(api);
    }
}
