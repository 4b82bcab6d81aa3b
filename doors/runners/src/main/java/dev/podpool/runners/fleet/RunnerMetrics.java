package dev.podpool.runners.fleet;

import dev.podpool.kubernetes.Finding;
import dev.podpool.runners.ci.CiConnection;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The runner door's metrics and conditions. Only the leading replica has rows. */
public final class RunnerMetrics {
    private final MeterRegistry registry;
    private final MultiGauge runners;
    private final MultiGauge served;
    private final List<MultiGauge.Row<?>> runnerRows = new ArrayList<>();
    private final List<MultiGauge.Row<?>> servedRows = new ArrayList<>();
    private final List<Finding> noted = new ArrayList<>();
    private volatile List<Finding> conditions = List.of();

    public RunnerMetrics(MeterRegistry registry) {
        this.registry = registry;
        runners = MultiGauge.builder("podpool.runners")
                .description("Runners by state: waiting for a node, idle or busy")
                .register(registry);
        served = MultiGauge.builder("podpool.runners.served")
                .description("1 while the label's CI server answers and its runners do not keep failing")
                .register(registry);
        Gauge.builder("podpool.runners.unserved.labels", () -> conditions.stream()
                        .filter(label -> label.level() != Finding.Level.OK)
                        .count())
                .description("Labels whose CI server does not answer, or whose runners keep failing")
                .register(registry);
    }

    /** @param trouble why the label is not served; empty if it is */
    void note(CiConnection connection, String label, Map<String, Integer> states, String trouble) {
        Tags tags = tags(connection, label);
        states.forEach((state, count) -> runnerRows.add(MultiGauge.Row.of(tags.and("state", state), count)));
        servedRows.add(MultiGauge.Row.of(tags, trouble.isEmpty() ? 1 : 0));
        String subject = "label " + label + " for " + connection.title();
        noted.add(
                trouble.isEmpty()
                        ? Finding.ok(subject, "served")
                        : Finding.problem(subject, trouble, "run podpool doctor"));
    }

    /** Shows what has been noted since the last call, and nothing else. */
    public void publish() {
        runners.register(runnerRows, true);
        served.register(servedRows, true);
        conditions = List.copyOf(noted);
        runnerRows.clear();
        servedRows.clear();
        noted.clear();
    }

    public List<Finding> conditions() {
        return conditions;
    }

    void countFailure(CiConnection connection, String label) {
        Counter.builder("podpool.runners.failures")
                .description("Runners that could not be started, or ended without a job")
                .tags(tags(connection, label))
                .register(registry)
                .increment();
    }

    private static Tags tags(CiConnection connection, String label) {
        return Tags.of("connection", connection.title(), "label", label);
    }
}
