package dev.podpool.reconciler.doctor;

import dev.podpool.events.ConfigExamined;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.slf4j.LoggerFactory;

/** Publishes each examination for the status page. They are rare, so it connects for each. */
public record FindingsPublisher(Kafka kafka) implements ConfigExaminer.Audience {
    @Override
    public boolean tell(ConfigExamined examination) throws InterruptedException {
        var producer = kafka.producer();
        try {
            producer.send(new ProducerRecord<>(kafka.name(Topic.FINDINGS), "config", examination))
                    .get();
            return true;
        } catch (ExecutionException | KafkaException e) {
            if (!Thread.currentThread().isInterrupted()) {
                LoggerFactory.getLogger(FindingsPublisher.class)
                        .warn(
                                "Cannot write to {}, so the status page lacks doctor's findings: {}",
                                kafka.name(Topic.FINDINGS),
                                (e instanceof ExecutionException && e.getCause() != null ? e.getCause() : e)
                                        .getMessage());
            }
            return false;
        } finally {
            producer.close(Duration.ZERO);
        }
    }
}
