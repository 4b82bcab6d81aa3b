package dev.podpool.request.metrics;

import dev.podpool.api.EnumNames;
import dev.podpool.client.RequestStates;
import dev.podpool.door.View;
import dev.podpool.events.Failure;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counters and histograms, fed by the view's changes. */
final class PoolCounters implements View.Observer {
    private static final Duration[] BUCKETS = LongStream.of(
                    10, 50, 250, 1_000, 2_000, 5_000, 10_000, 30_000, 60_000, 120_000, 300_000, 900_000, 3_600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    private final MetricLabels names;
    private final MeterRegistry registry;
    private final BooleanSupplier counting;

    PoolCounters(MetricLabels names, MeterRegistry registry, BooleanSupplier counting) {
        this.names = names;
        this.registry = registry;
        this.counting = counting;
        // A series that is born at 1 shows no increase, and these are what alerts watch.
        Stream.of(Failure.values()).forEach(this::failures);
    }

    @Override
    public void requestChanged(@Nullable RequestStatus before, RequestStatus after) {
        RequestState state = after.getState();
        if (RequestStates.isPending(state)
                || (before != null && before.getState() == state)
                || !counting.getAsBoolean()) {
            return;
        }
        Counter.builder("podpool.request.outcomes")
                .description("Requests that were fulfilled, failed, cancelled or released")
                .tags("tenant", names.tenant(after.getTenant()), "outcome", EnumNames.of(state))
                .register(registry)
                .increment();
        if (after.getFailure() != null) {
            failures(after.getFailure()).increment();
        } else if (state == RequestState.FULFILLED) {
            Tags label = Tags.of("label", names.label(after.getLabels().get(0)));
            histogram("podpool.request.wait", "From a request to its fulfilment, by its first label", label)
                    .record(Duration.between(after.getCreatedAt(), after.getUpdatedAt()));
        }
    }

    @Override
    public void nodeChanged(@Nullable Node before, Node after) {
        if (before != null
                && before.getState() == NodeState.LAUNCHING
                && (after.getState() == NodeState.READY || after.getState() == NodeState.IN_USE)
                && counting.getAsBoolean()) {
            histogram("podpool.node.launch", "From a node's reservation until it is ready", names.place(after))
                    .record(Duration.between(after.getCreatedAt(), after.getStateSince()));
        }
    }

    private Counter failures(Failure cause) {
        return Counter.builder("podpool.request.failures")
                .description("Requests that failed, by the kind of cause")
                .tag("cause", EnumNames.of(cause))
                .register(registry);
    }

    private Timer histogram(String name, String description, Tags tags) {
        return Timer.builder(name)
                .description(description)
                .tags(tags)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }
}
