package dev.podpool.request.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.door.View;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Tenant;
import dev.podpool.kafka.Topic;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MetricLabelsTest {
    @Test
    void requestersCannotMakeSeriesWithoutEnd() {
        var view = new View();
        var config = Config.newBuilder()
                .setTenants(List.of(Tenant.newBuilder().setName("listed").build()));
        view.on(
                Topic.CONFIG,
                "config",
                new ConfigInForce("abcd1234", 1L, ConfigSource.APPLIED, config.build(), null, List.of()));
        var names = new MetricLabels(view);

        assertThat(IntStream.range(0, 1_000)
                        .mapToObj(i -> names.tenant("t" + i))
                        .distinct())
                .hasSize(MetricLabels.UNLISTED_TENANTS + 1);
        assertThat(names.tenant("listed")).isEqualTo("listed");
        assertThat(names.label("made-up")).isEqualTo(MetricLabels.OTHER);
    }
}
