package dev.podpool.kubelet;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.podpool.events.KubeletSettingsWanted;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Finding;
import dev.podpool.runtime.ConfigListener;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micronaut.context.annotation.Requires;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Surveys a model at intervals, since kubelets announce no change of their settings. It publishes what differs from
 * the topic, so a restart repeats nothing, and reports findings in the log and as metrics.
 */
@Singleton
@Requires(env = Role.RECONCILER)
@Requires(property = "podpool.model")
public final class KubeletReconciler implements ConfigListener {
    private static final Logger LOG = LoggerFactory.getLogger(KubeletReconciler.class);

    private final ModelSource source;
    private final Clusters clusters;
    private final String topic;
    private final Map<String, SpecificRecord> published = new ConcurrentHashMap<>();
    private final Follower follower;
    private final KafkaProducer<String, SpecificRecord> producer;
    private final MultiGauge drift;
    private final MultiGauge counts;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "kubelet-settings"));
    private final Future<?> passes;
    private Set<Finding> logged = Set.of();

    public KubeletReconciler(ServiceSettings settings, ModelSettings model, Kafka kafka, MeterRegistry metrics) {
        source = model.source().orElseThrow();
        clusters = new Clusters(settings);
        topic = kafka.name(Topic.KUBELET_SETTINGS);
        follower = Follower.fromStart(
                kafka, (from, host, event) -> published.compute(host, (key, old) -> event), Topic.KUBELET_SETTINGS);
        producer = kafka.producer();
        drift = MultiGauge.builder("podpool.kubelet.drift")
                .description("Settings in which a host's kubelet differs from the model")
                .register(metrics);
        counts = MultiGauge.builder("podpool.kubelet.findings")
                .description("Problems of the model, hosts whose swap would stop the kubelet, and checks not made")
                .register(metrics);
        passes = timer.scheduleWithFixedDelay(this::pass, 0, source.interval().toMillis(), MILLISECONDS);
    }

    @Override
    public boolean healthy() {
        return follower.running() && !passes.isDone();
    }

    private void pass() {
        try {
            follower.catchUp().get();
            var survey = new KubeletSurvey(source, clusters, Set.copyOf(published.keySet()));
            report(survey);
            publish(survey);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | RuntimeException e) {
            if (!timer.isShutdown()) {
                LOG.warn("Could not publish kubelet settings, and will try again: {}", e.toString());
            }
        }
    }

    private void publish(KubeletSurvey survey) throws InterruptedException, ExecutionException {
        List<Future<?>> sent = new ArrayList<>();
        survey.wanted.forEach((host, settings) -> {
            var event = new KubeletSettingsWanted(
                    host, settings.role(), settings.failSwapOn(), KubeletFormats.yaml(KubeletFormats.dropIn(settings)));
            if (!Objects.equals(event, published.get(host))) {
                sent.add(send(host, event));
            }
        });
        published.keySet().stream().filter(survey::dropped).forEach(host -> sent.add(send(host, null)));
        for (Future<?> record : sent) {
            record.get();
        }
        if (!sent.isEmpty()) {
            LOG.info("Published kubelet settings; hosts changed: {}", sent.size());
        }
    }

    private Future<?> send(String host, @Nullable SpecificRecord event) {
        return producer.send(new ProducerRecord<>(topic, host, event));
    }

    private void report(KubeletSurvey survey) {
        List<Finding> findings = survey.findings();
        findings.stream()
                .filter(finding -> !logged.contains(finding))
                .forEach(finding -> LOG.warn("{}: {}; {}", finding.subject(), finding.message(), finding.cure()));
        logged = Set.copyOf(findings);
        show(drift, "host", survey.drift);
        show(
                counts,
                "kind",
                Map.of("model", survey.modelProblems, "swap", survey.swapConflicts, "unchecked", survey.unchecked));
    }

    private static void show(MultiGauge gauge, String tag, Map<String, List<Finding>> findings) {
        List<MultiGauge.Row<?>> rows = new ArrayList<>();
        findings.forEach((value, found) -> rows.add(MultiGauge.Row.of(Tags.of(tag, value), found.size())));
        gauge.register(rows, true);
    }

    @Override
    public void close() {
        timer.shutdownNow();
        follower.close();
        producer.close(Duration.ZERO);
    }
}
