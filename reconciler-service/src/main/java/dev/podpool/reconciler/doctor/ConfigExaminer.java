package dev.podpool.reconciler.doctor;

import dev.podpool.events.CheckOutcome;
import dev.podpool.events.ConfigExamined;
import dev.podpool.events.ConfigInForce;
import dev.podpool.kubernetes.Finding;
import dev.podpool.kubernetes.Finding.Level;
import dev.podpool.runtime.ConfigListener;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Examines each config that comes into force, and tells the log, the metrics and an audience. No finding stops a pool. */
public final class ConfigExaminer implements ConfigListener {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigExaminer.class);

    /** This wait lets namespaces be made and annotated, and lets admission see that. */
    private static final Duration FIRST_WAIT = Duration.ofSeconds(3);

    private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);

    /** Whoever wants each examination whole. */
    public interface Audience {
        /** Returns whether it arrived. */
        boolean tell(ConfigExamined examination) throws InterruptedException;
    }

    private final Doctor doctor;
    private final Audience audience;
    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "examiner"));
    private Future<?> next = CompletableFuture.completedFuture(null);
    private volatile Set<Finding> reported = Set.of();

    public ConfigExaminer(Doctor doctor, MeterRegistry metrics, Audience audience) {
        this.doctor = doctor;
        this.audience = audience;
        for (Level level : Level.values()) {
            Gauge.builder("podpool.doctor.findings", () -> count(level))
                    .description("What the last examination of the config in force found")
                    .tag("level", level.name().toLowerCase(Locale.ROOT))
                    .register(metrics);
        }
    }

    @Override
    public synchronized void onConfig(ConfigInForce inForce) {
        next.cancel(true);
        if (doctor.clusters().any()) {
            schedule(inForce, FIRST_WAIT);
        } else {
            LOG.info("Not trying config version {} on a cluster: this process has no kubeconfig", inForce.getVersion());
        }
    }

    private void schedule(ConfigInForce config, Duration wait) {
        next = thread.schedule(() -> examine(config, wait), wait.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** The examination is repeated, less and less often, while something is wrong, so that a cure clears the metric. */
    private void examine(ConfigInForce config, Duration waited) {
        try {
            var findings = doctor.examine(config.getConfig());
            findings.stream().filter(finding -> !reported.contains(finding)).forEach(ConfigExaminer::log);
            reported = Set.copyOf(findings);
            boolean told = audience.tell(new ConfigExamined(config.getVersion(), Instant.now(), outcomes(findings)));
            synchronized (this) {
                if ((!told || count(Level.PROBLEM) + count(Level.WARNING) > 0)
                        && !Thread.currentThread().isInterrupted()) {
                    Duration longer = waited.multipliedBy(3);
                    schedule(config, longer.compareTo(LONGEST_WAIT) < 0 ? longer : LONGEST_WAIT);
                }
            }
        } catch (InterruptedException e) {
            LOG.debug("A newer config has come, or the service is stopping");
        }
    }

    private static List<CheckOutcome> outcomes(List<Finding> findings) {
        return findings.stream()
                .sorted(Comparator.comparing(Finding::level).reversed())
                .map(finding -> new CheckOutcome(
                        finding.level().name().toLowerCase(Locale.ROOT),
                        finding.subject(),
                        finding.message(),
                        finding.cure()))
                .toList();
    }

    private long count(Level level) {
        return reported.stream().filter(finding -> finding.level() == level).count();
    }

    private static void log(Finding finding) {
        switch (finding.level()) {
            case OK -> LOG.debug("{}: {}", finding.subject(), finding.message());
            case UNCHECKED -> LOG.info("{}: {}", finding.subject(), finding.message());
            case WARNING, PROBLEM -> LOG.warn("{}: {}. Cure: {}", finding.subject(), finding.message(), finding.cure());
        }
    }

    @Override
    public synchronized void close() {
        thread.shutdownNow();
    }
}
