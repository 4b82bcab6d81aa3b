package dev.podpool.request.streams;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.junit.jupiter.api.Test;

class BatchTest {
    private final Batch batch = new Batch();

    private record Place(String topic, int partition, long offset) implements RecordMetadata {}

    private void fetch(String topic, long... offsets) {
        var records = LongStream.of(offsets)
                .mapToObj(offset -> new ConsumerRecord<>(topic, 0, offset, "", ""))
                .toList();
        batch.fetched(new ConsumerRecords<>(Map.of(new TopicPartition(topic, 0), records), Map.of()));
    }

    private boolean endsWith(String topic, long offset) {
        return batch.endsWith(new Place(topic, 0, offset));
    }

    @Test
    void aLoneRecordEndsItsBatch() {
        fetch("requests", 7);

        assertThat(endsWith("requests", 7)).isTrue();
    }

    @Test
    void aBatchEndsWithTheLastRecordOfEveryTopic() {
        fetch("requests", 1, 3);
        fetch("clock", 3);

        assertThat(List.of(endsWith("requests", 1), endsWith("clock", 3), endsWith("requests", 3)))
                .containsExactly(false, false, true);
    }

    @Test
    void aFetchInTheMiddleOfABatchLengthensIt() {
        fetch("requests", 1, 2);
        assertThat(endsWith("requests", 1)).isFalse();
        fetch("requests", 3);

        assertThat(List.of(endsWith("requests", 2), endsWith("requests", 3))).containsExactly(false, true);
    }

    @Test
    void anEmptyPollChangesNothing() {
        fetch("requests", 1, 2);
        batch.fetched(ConsumerRecords.empty());

        assertThat(List.of(endsWith("requests", 1), endsWith("requests", 2))).containsExactly(false, true);
    }

    @Test
    void whatAnotherReplicaHasDecidedIsNotWaitedFor() {
        fetch("requests", 1, 2);
        batch.forget();
        fetch("clock", 9);

        assertThat(endsWith("clock", 9)).isTrue();
    }

    @Test
    void recordsThatWereFetchedBeforeTheTaskStartedEachEndABatch() {
        fetch("requests", 1, 2);
        batch.forget();

        assertThat(List.of(endsWith("requests", 1), endsWith("requests", 2))).containsOnly(true);
    }
}
