package dev.podpool.request.metrics;

import dev.podpool.door.AllocatorLink;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/**
 * Every replica sees the whole pool, so only the one whose allocator is active reports on it. A plain {@code sum} over
 * replicas is then right.
 */
public final class PoolMetrics {
    private final AllocatorLink link;
    private final PrometheusMeterRegistry registry;
    private final PoolGauges gauges;
    private final BooleanSupplier active;

    public PoolMetrics(AllocatorLink link, BooleanSupplier active, PrometheusMeterRegistry registry) {
        this.link = link;
        this.active = active;
        this.registry = registry;
        var names = new MetricLabels(link.view());
        gauges = new PoolGauges(link.view(), names, registry);
        link.view().observe(new PoolCounters(names, registry, this::reporting));
        new JvmMemoryMetrics().bindTo(registry);
        new ProcessorMetrics().bindTo(registry);
        new UptimeMetrics().bindTo(registry);
    }

    public synchronized String scrape() {
        gauges.refresh(reporting(), Instant.now());
        return registry.scrape();
    }

    /** Until the view has caught up, its changes are old ones. */
    private boolean reporting() {
        return link.ready() && active.getAsBoolean();
    }
}
