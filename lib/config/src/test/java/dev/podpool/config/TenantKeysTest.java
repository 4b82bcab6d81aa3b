package dev.podpool.config;

import static dev.podpool.config.ConfigTexts.config;
import static dev.podpool.config.ConfigTexts.errors;
import static dev.podpool.config.ConfigTexts.minimal;
import static dev.podpool.config.ConfigTexts.notes;
import static dev.podpool.config.ConfigTexts.template;
import static dev.podpool.config.ConfigTexts.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.Configs;
import dev.podpool.events.Config;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TenantKeysTest {
    @Test
    void aTenantMustBeOnEveryListThatAppliesToALabel() {
        String yaml =
                yaml("", "tenants: [a, b, c]", "tenants: [b, c, d]") + "labels: [{name: small, tenants: [a, c, d]}]";

        assertThat(template(yaml).getTenants()).containsExactly("c");
        assertThat(template(minimal()).getTenants()).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", "blue", "['*']", ""})
    void aListThatIsNoListOfNamesNeverLeavesALabelOpen(String written) {
        assertThat(errors(yaml("", "tenants: " + written, "")))
                .isNotEmpty()
                .allMatch(error -> error.contains("tenants"));
    }

    @Test
    void anUnknownTenantIsPointedOutWithTheNearestName() {
        assertThat(notes(yaml("", "", "tenants: [bleu]") + "tenant-resource-limits: [{tenant-name: blue}]"))
                .singleElement()
                .asString()
                .containsSubsequence("bleu", "is not a tenant", "did you mean", "blue");
    }

    @Test
    void unlistedTenantsGetTheSettingsOfTheStar() {
        Config config = config(minimal() + """
                max-lease: 600
                tenant-resource-limits:
                  - {tenant-name: "*", max-pods: 2, max-lease: 60}
                  - {tenant-name: blue, min-priority: 100}
                """);

        assertThat(Configs.tenant(config, "red").getLimits()).isEqualTo(Map.of("pods", 2.0));
        assertThat(Configs.tenant(config, "blue").getLimits()).isEmpty();
        assertThat(Configs.tenant(config, "blue").getMinPriority()).isEqualTo(100);
        assertThat(Configs.maxLeaseSeconds(config, "red")).isEqualTo(60);
        assertThat(Configs.maxLeaseSeconds(config, "blue")).isEqualTo(600);
        assertThat(Configs.maxLeaseSeconds(config(minimal()), "blue")).isEqualTo(604_800);
    }
}
