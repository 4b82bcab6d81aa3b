package dev.podpool.server.standalone;

import dev.podpool.kafka.Kafka;
import dev.podpool.runtime.ServiceGroup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.clients.admin.AbortTransactionSpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Clears away what a disk that lost writes would leave in a standalone's way. The broker flushes every write, so a disk
 * that honours a flush loses none; some virtual ones, and copies of a folder in use, do not.
 */
final class CrashRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(CrashRecovery.class);
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
    private static final String LAST_BOOT = "last-boot";
    private static final Set<TransactionState> UNFINISHED = Set.of(
            TransactionState.ONGOING,
            TransactionState.PREPARE_COMMIT,
            TransactionState.PREPARE_ABORT,
            TransactionState.PREPARE_EPOCH_FENCE);

    private CrashRecovery() {}

    /**
     * The allocator's own copy of its store is not flushed, so after the machine has restarted it is rebuilt from Kafka.
     * The allocator also gets a new transactional id each time, since Kafka may have lost the old one's last epoch.
     */
    static void resetAllocator(DataFolder data, Path streamsFolder) {
        try {
            String boot = Files.isReadable(BOOT_ID)
                    ? Files.readString(BOOT_ID).strip()
                    : UUID.randomUUID().toString();
            if (!data.read(LAST_BOOT).equals(Optional.of(boot))) {
                Utils.delete(streamsFolder.toFile());
                data.write(LAST_BOOT, boot);
            }
            Files.deleteIfExists(streamsFolder.resolve("kafka-streams-process-metadata"));
        } catch (IOException e) {
            throw new UncheckedIOException("cannot clear " + streamsFolder + ": " + e.getMessage(), e);
        }
    }

    /** Ends each transaction whose closing marker a log has lost. It would hold up that log's readers for ever. */
    static void abortHangingTransactions(Kafka kafka) {
        try (Admin admin = kafka.admin()) {
            var names = await(
                    admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
            List<TopicPartition> partitions = await(admin.describeTopics(names).allTopicNames()).values().stream()
                    .flatMap(topic ->
                            topic.partitions().stream().map(part -> new TopicPartition(topic.name(), part.partition())))
                    .toList();
            List<AbortTransactionSpec> open = openIn(admin, partitions);
            if (open.isEmpty()) {
                return;
            }
            var ids =
                    await(admin.listTransactions(new ListTransactionsOptions().filterStates(UNFINISHED))
                                    .all())
                            .stream()
                            .map(TransactionListing::transactionalId)
                            .toList();
            var unfinished = await(admin.describeTransactions(ids).all()).values();
            // A transaction that ended while the coordinator was asked is not open at a second look.
            for (AbortTransactionSpec transaction : openIn(admin, partitions)) {
                boolean tended = unfinished.stream()
                        .anyMatch(known -> known.producerId() == transaction.producerId()
                                && known.topicPartitions().contains(transaction.topicPartition()));
                if (!tended && open.contains(transaction)) {
                    LOG.warn("The disk has lost the last writes to {}", transaction.topicPartition());
                    await(admin.abortTransaction(transaction).all());
                }
            }
        }
    }

    private static List<AbortTransactionSpec> openIn(Admin admin, List<TopicPartition> partitions) {
        return await(admin.describeProducers(partitions).all()).entrySet().stream()
                .flatMap(log -> log.getValue().activeProducers().stream()
                        .filter(producer ->
                                producer.currentTransactionStartOffset().isPresent())
                        .map(producer -> new AbortTransactionSpec(
                                log.getKey(),
                                producer.producerId(),
                                (short) producer.producerEpoch(),
                                producer.coordinatorEpoch().orElse(0))))
                .toList();
    }

    private static <T> T await(KafkaFuture<T> future) {
        return ServiceGroup.result(future.toCompletionStage().toCompletableFuture());
    }
}
