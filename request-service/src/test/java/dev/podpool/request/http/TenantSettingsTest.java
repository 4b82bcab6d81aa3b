package dev.podpool.request.http;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What the config says about a tenant, as its tokens meet it. */
class TenantSettingsTest extends WithApi {
    @Test
    void minPrioritySetsHowUrgentATenantMayBe() {
        configure(config(
                pool("ci", pods(2), "fedora"),
                tenant("blue").setMinPriority(100).build(),
                tenant("*").setMinPriority(300).build()));

        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'priority': 100}")
                        .text("/priority"))
                .isEqualTo("100");
        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'priority': 99}")
                        .problem(403))
                .contains("100", "min-priority");
        assertThat(blue.post("/v1/requests", "{'labels': ['fedora']}").text("/priority"))
                .isEqualTo("200");
        assertThat(red.post("/v1/requests", "{'labels': ['fedora']}").text("/priority"))
                .isEqualTo("300");
    }

    @Test
    void onlyAnAdminGetsALeaseWithoutAnEnd() {
        String endless = "{'labels': ['fedora'], 'leaseSeconds': 0}";

        assertThat(blue.post("/v1/requests", endless).text("/leaseSeconds")).isEqualTo("604800");
        assertThat(admin.post("/v1/requests", endless).text("/leaseSeconds")).isEqualTo("0");
    }
}
