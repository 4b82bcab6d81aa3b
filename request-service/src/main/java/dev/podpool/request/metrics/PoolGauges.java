package dev.podpool.request.metrics;

import dev.podpool.api.EnumNames;
import dev.podpool.client.RequestStates;
import dev.podpool.door.View;
import dev.podpool.events.Capacity;
import dev.podpool.events.Node;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The gauges, counted afresh from the view for each scrape. */
final class PoolGauges {
    /** One metric's series. */
    private record Series(MultiGauge gauge, Map<Tags, Double> values) {
        void add(Tags tags, double amount) {
            values.merge(tags, amount, Double::sum);
        }

        void publish() {
            List<MultiGauge.Row<?>> rows = new ArrayList<>();
            values.keySet().forEach(tags -> rows.add(MultiGauge.Row.of(tags, () -> values.getOrDefault(tags, 0.0))));
            gauge.register(rows);
        }
    }

    private final List<Series> all = new ArrayList<>();
    private final MeterRegistry registry;
    private final View view;
    private final MetricLabels names;
    private final Series limit;
    private final Series used;
    private final Series wanted;
    private final Series nodes;
    private final Series stuck;
    private final Series tenantUse;
    private final Series requests;
    private final Series waiting;
    private final Series oldest;

    PoolGauges(View view, MetricLabels names, MeterRegistry registry) {
        this.registry = registry;
        this.view = view;
        this.names = names;
        limit = series("capacity.limit", "The most that a pool, provider or tenant may use");
        used = series("capacity.used", "What a pool, provider or configured tenant uses");
        wanted = series("capacity.waiting", "Waiting requests that a pool or provider could serve, or a tenant has");
        nodes = series("nodes", "Nodes that count against limits");
        stuck = series("nodes.stuck", "Nodes whose deletion is overdue");
        tenantUse = series("tenant.used", "What a tenant's nodes count against limits");
        requests = series("requests", "Requests that have not ended");
        waiting =
                series("requests.waiting", "Waiting requests, by the limit that blocked them when they began to wait");
        oldest = series("requests.oldest.seconds", "The age of the oldest request that is not yet fulfilled");
    }

    private Series series(String name, String description) {
        var series = new Series(
                MultiGauge.builder("podpool." + name).description(description).register(registry), new HashMap<>());
        all.add(series);
        return series;
    }

    /** @param shown false to withdraw every series */
    void refresh(boolean shown, Instant now) {
        all.forEach(series -> series.values().clear());
        if (shown) {
            view.capacity().forEach(this::count);
            view.nodes().forEach(this::count);
            view.requests().forEach(status -> count(status, now));
        }
        all.forEach(Series::publish);
    }

    private void count(Capacity capacity) {
        Tags tags = Tags.of("scope", EnumNames.of(capacity.getScope()), "name", capacity.getName());
        capacity.getLimits().forEach((resource, amount) -> limit.add(tags.and("resource", resource), amount));
        capacity.getUsed().forEach((resource, amount) -> used.add(tags.and("resource", resource), amount));
        wanted.add(tags, capacity.getWaiting());
    }

    private void count(Node node) {
        Tags place = names.place(node);
        nodes.add(place.and("state", EnumNames.of(node.getState())), 1);
        stuck.add(place, node.getStuck() ? 1 : 0);
        if (node.getTenant() != null) {
            String tenant = names.tenant(node.getTenant());
            node.getResources()
                    .forEach((resource, amount) ->
                            tenantUse.add(Tags.of("tenant", tenant, "resource", resource), amount));
        }
    }

    private void count(RequestStatus status, Instant now) {
        Tags tenant = Tags.of("tenant", names.tenant(status.getTenant()));
        requests.add(tenant.and("state", EnumNames.of(status.getState())), 1);
        if (status.getState() == RequestState.WAITING) {
            waiting.add(tenant.and(MetricLabels.blocker(status.getBlocker())), 1);
        }
        if (RequestStates.isPending(status.getState())) {
            double age =
                    Math.max(0, Duration.between(status.getCreatedAt(), now).toMillis() / 1000.0);
            oldest.values().merge(tenant, age, Math::max);
        }
    }
}
