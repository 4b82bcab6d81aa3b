package dev.podpool.request.streams;

import dev.podpool.door.AllocatorLink;
import dev.podpool.door.View;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.kafka.WriterSchemas;
import dev.podpool.runtime.ProcessSettings;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.Stores;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Streams app. Of several replicas one owns the single task, and another keeps a copy of its store. */
@Singleton
public final class AllocatorService implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(AllocatorService.class);

    /** Even a quiet allocator sends itself a tick every five seconds. */
    private static final Duration STALLED = Duration.ofSeconds(15);

    private final Kafka kafka;
    private final WriterSchemas schemas;
    private final Batch batch = new Batch();
    private final CompletableFuture<AllocatorLink> link = new CompletableFuture<>();
    private final StreamsClients clients = new StreamsClients(batch, this::abortPredecessor);
    private final KafkaStreams streams;

    AllocatorService(
            AllocatorSettings own,
            ProcessSettings process,
            Kafka kafka,
            TopicSetup.TopicLimits limits,
            MeterRegistry metrics) {
        this.kafka = kafka;
        var registry = own.schemaRegistryUrl().map(SchemaRegistry::new);
        schemas = new WriterSchemas(kafka);
        streams = new KafkaStreams(
                topology(
                        kafka,
                        new Inbox(registry.orElse(null), schemas::lookUpFor, limits),
                        batch,
                        () -> link.thenCompose(AllocatorLink::current),
                        metrics),
                properties(process),
                clients);
        streams.setUncaughtExceptionHandler(failure -> failure instanceof Error
                ? StreamThreadExceptionResponse.SHUTDOWN_CLIENT
                : StreamThreadExceptionResponse.REPLACE_THREAD);
        Gauge.builder("podpool.allocator.active", this, it -> it.isActive() ? 1 : 0)
                .description("1 in the replica that decides")
                .register(metrics);
        streams.start();
    }

    /** Starts an allocator with no context and no front door. */
    public static AllocatorService start(ServiceSettings settings, MeterRegistry metrics) {
        return new AllocatorService(
                settings.as(AllocatorSettings.class),
                settings.as(ProcessSettings.class),
                settings.kafka(),
                TopicSetup.ensure(settings.kafka()),
                metrics);
    }

    static Topology topology(
            Kafka kafka,
            Inbox inbox,
            Batch batch,
            Supplier<CompletableFuture<View>> currentView,
            MeterRegistry metrics) {
        String[] inputs =
                Inbox.ACCEPTED.keySet().stream().map(kafka::name).sorted().toArray(String[]::new);
        var store = Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(Store.NAME), Serdes.String(), Serdes.ByteArray());
        var topology = new Topology()
                .addSource(
                        "inputs",
                        Serdes.String().deserializer(),
                        Serdes.ByteArray().deserializer(),
                        inputs)
                .addProcessor(
                        "allocator", () -> new AllocatorProcessor(kafka, inbox, batch, currentView, metrics), "inputs")
                .addStateStore(store, "allocator");
        for (Topic topic : Outbox.TOPICS) {
            topology.addSink(
                    topic.name(),
                    kafka.name(topic),
                    Serdes.String().serializer(),
                    Serdes.ByteArray().serializer(),
                    "allocator");
        }
        return topology;
    }

    /** It also names the folder, under the state folder, that has the local copy of the store. */
    public static String applicationId(Kafka kafka) {
        return kafka.prefix() + "allocator";
    }

    private Properties properties(ProcessSettings process) {
        var properties = new Properties();
        properties.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, 1);

        // A backstop: the processor asks for each commit.
        properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 2_000);
        properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        // Keeps the store across a kill, where it would otherwise be rebuilt from the changelog.
        properties.put("enable.transactional.statestores", true);
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Topic.MAX_RECORD_BYTES);
        properties.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
        // A second request would overtake one that waits for the last transaction's end, and be refused.
        properties.put(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
        properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 30_000);
        // The shortest that a stock broker allows. A standby takes over after it.
        properties.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 6_000);
        properties.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 500);
        properties.put(StreamsConfig.RETRY_BACKOFF_MS_CONFIG, Kafka.RETRY_MILLIS);
        properties.put(
                StreamsConfig.mainConsumerPrefix(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG), Kafka.MEMBER_RETRY_MILLIS);
        properties.put(StreamsConfig.STATE_DIR_CONFIG, process.stateFolder().toString());
        properties.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, process.lastingId("allocator"));
        properties.putAll(kafka.properties());
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId(kafka));
        properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        return properties;
    }

    /** The open transaction of an allocator that died would hold up its successor, and every reader, until it timed out. */
    private void abortPredecessor() {
        var ours = Pattern.compile(Pattern.quote(applicationId(kafka)) + "-[0-9a-f-]{36}-\\d+");
        Admin admin = kafka.admin();
        try {
            var options = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
            List<String> open = admin.listTransactions(options).all().get(3, TimeUnit.SECONDS).stream()
                    .map(TransactionListing::transactionalId)
                    .filter(ours.asMatchPredicate())
                    .toList();
            if (!open.isEmpty()) {
                admin.fenceProducers(open).all().get(3, TimeUnit.SECONDS);
            }
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("Any transaction that the last allocator left open must time out: {}", e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    /** Lets the allocator compare its store with what the doors see. It starts without waiting for this. */
    public void compareWith(AllocatorLink doors) {
        link.complete(doors);
    }

    /** Whether this replica is the one that decides. */
    public boolean isActive() {
        return streams.state() == KafkaStreams.State.RUNNING
                && streams.metadataForLocalThreads().stream()
                        .anyMatch(thread -> !thread.activeTasks().isEmpty());
    }

    /** The replica that decides is ready only while its ticks come back through Kafka. */
    @Override
    public boolean ready() {
        return streams.state() == KafkaStreams.State.RUNNING
                && (!isActive() || batch.idleTime().compareTo(STALLED) < 0);
    }

    @Override
    public boolean healthy() {
        return streams.state().isRunningOrRebalancing() || streams.state().hasNotStarted();
    }

    @Override
    @PreDestroy
    public void close() {
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(clients::endOverduePoll);
        streams.close(Duration.ofSeconds(10));
        schemas.close();
    }
}
