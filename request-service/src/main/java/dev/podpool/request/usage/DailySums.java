package dev.podpool.request.usage;

import static java.time.temporal.ChronoUnit.DAYS;

import dev.podpool.door.AllocatorLink;
import dev.podpool.events.UsageSummed;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.request.history.KafkaLogReader;
import dev.podpool.runtime.Loop;
import dev.podpool.runtime.Service;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores each day's sums soon after midnight in UTC, and those of any days that were missed. */
public final class DailySums implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(DailySums.class);
    private static final Duration PERIOD = Duration.ofMinutes(10);

    private final Loop loop = new Loop("daily-sums");
    private final Kafka kafka;
    private final AllocatorLink link;
    private Instant summedUntil = Instant.EPOCH;
    private volatile boolean closed;

    /** @param leading whether this replica is the one to do it */
    public DailySums(Kafka kafka, AllocatorLink link, BooleanSupplier leading) {
        this.kafka = kafka;
        this.link = link;
        loop.every(PERIOD, () -> {
            // The last events of a day may be committed a little after it.
            Instant midnight = Instant.now().minus(PERIOD).truncatedTo(DAYS);
            try {
                if (!closed && summedUntil.isBefore(midnight) && leading.getAsBoolean()) {
                    sumUpTo(midnight);
                    summedUntil = midnight;
                }
            } catch (KafkaException | CompletionException e) {
                if (!closed) {
                    LOG.warn("Cannot store the daily sums of usage yet: {}", e.getMessage());
                }
            }
        });
    }

    /** Opening the transactional producer fences any other replica, so no day is stored twice or in part. */
    public void sumUpTo(Instant midnight) {
        Map<String, String> properties = new HashMap<>(kafka.properties());
        properties.put(ProducerConfig.TRANSACTIONAL_ID_CONFIG, kafka.prefix() + "allocator-usage");
        properties.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, "30000");
        try (var producer = new Kafka(properties, kafka.prefix()).producer()) {
            producer.initTransactions();
            var days = new UsageBooks(KafkaLogReader.of(kafka), link.current().join()).unsummedDays(midnight);
            producer.beginTransaction();
            for (UsageSummed part : days) {
                var unused = producer.send(new ProducerRecord<>(kafka.name(Topic.USAGE), UsageBooks.keyOf(part), part));
            }
            producer.commitTransaction();
        }
    }

    @Override
    public boolean ready() {
        return true;
    }

    /** Summing a month that was missed may take long, and no job depends on it. */
    @Override
    public boolean healthy() {
        return true;
    }

    @Override
    public void close() {
        closed = true;
        loop.stop(() -> {});
    }
}
