package dev.podpool.kafka;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the topics that are missing, and refuses existing ones that would split the count or lose state. */
public final class TopicSetup {
    /** The allocator's store. Kafka Streams would create it too, but not with only what a managed service allows. */
    private static final String CHANGELOG = "allocator-records-changelog";

    private static final Logger LOG = LoggerFactory.getLogger(TopicSetup.class);

    /** @param recordBytes the largest record that every topic on a config's way takes */
    public record TopicLimits(int recordBytes) {}

    /** @param wishes settings that podpool can do without, each with its values from the best to the least good */
    private record WantedTopic(
            String name, int partitions, Map<String, String> needs, Map<String, List<String>> wishes) {}

    private final Admin admin;
    private final short copies;
    private final Map<Map<String, String>, Boolean> allowed = new HashMap<>();

    private TopicSetup(Admin admin) {
        this.admin = admin;
        copies = (short) Math.min(3, await(admin.describeCluster().nodes()).size());
    }

    /** Makes the topics ready for use, on up to three brokers each, and publishes this release's schemas. */
    public static TopicLimits ensure(Kafka kafka) {
        try (Admin admin = kafka.admin()) {
            var setup = new TopicSetup(admin);
            List<WantedTopic> topics = new ArrayList<>();
            Stream.of(Topic.values())
                    .forEach(topic -> topics.add(
                            setup.wanted(kafka.name(topic), topic.kind, topic.partitions, topic.retentionMillis)));
            topics.add(setup.wanted(kafka.prefix() + CHANGELOG, Topic.Kind.STATE, 1, -1));
            setup.createMissing(topics);
            Map<String, Config> found = setup.checkOnceVisible(topics);
            WriterSchemas.publish(kafka);
            return new TopicLimits(
                    Stream.of(kafka.name(Topic.CONFIG), kafka.name(Topic.CONFIG_CHANGES), kafka.prefix() + CHANGELOG)
                            .flatMap(name -> valueOf(found.get(name), MAX_MESSAGE_BYTES_CONFIG).stream())
                            .map(Integer::valueOf)
                            .reduce(Topic.MAX_RECORD_BYTES, Math::min));
        } catch (CompletionException e) {
            String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage();
            throw new KafkaException("cannot set up topics at " + kafka.servers() + ": " + cause, e);
        }
    }

    private WantedTopic wanted(String name, Topic.Kind kind, int partitions, long retentionMillis) {
        Map<String, String> needs = new HashMap<>();
        Map<String, List<String>> wishes = new HashMap<>();
        needs.put(CLEANUP_POLICY_CONFIG, kind == Topic.Kind.STATE ? "compact" : "delete");
        if (kind == Topic.Kind.INPUT) {
            needs.put(MESSAGE_TIMESTAMP_TYPE_CONFIG, "LogAppendTime");
        } else {
            // A broker refuses a writer's own timestamp if that writer's clock is an hour ahead.
            wishes.put(MESSAGE_TIMESTAMP_TYPE_CONFIG, List.of("LogAppendTime"));
        }
        if (kind != Topic.Kind.STATE) {
            wishes.put(RETENTION_MS_CONFIG, List.of(String.valueOf(retentionMillis)));
        }
        wishes.put(MIN_IN_SYNC_REPLICAS_CONFIG, List.of(copies < 3 ? "1" : "2"));
        wishes.put(MAX_MESSAGE_BYTES_CONFIG, List.of(String.valueOf(Topic.MAX_RECORD_BYTES), String.valueOf(8 << 20)));
        // Only closed segments are compacted or deleted.
        wishes.put(SEGMENT_BYTES_CONFIG, List.of(String.valueOf(64 << 20)));
        wishes.put(SEGMENT_MS_CONFIG, List.of(String.valueOf(Duration.ofHours(6).toMillis())));
        return new WantedTopic(name, partitions, needs, wishes);
    }

    private void createMissing(List<WantedTopic> topics) {
        var existing = await(admin.listTopics().names());
        var missing = topics.stream()
                .filter(topic -> !existing.contains(topic.name()))
                .toList();
        var attempts = admin.createTopics(missing.stream()
                        .map(topic -> newTopic(topic, wish -> true))
                        .toList())
                .values();
        for (WantedTopic topic : missing) {
            if (!isAccepted(requireNonNull(attempts.get(topic.name())))) {
                awaitCreated(admin.createTopics(List.of(newTopic(topic, wish -> allows(topic, wish))))
                        .all());
            }
        }
    }

    private NewTopic newTopic(WantedTopic topic, Predicate<Map<String, String>> granted) {
        var settings = new HashMap<>(topic.needs());
        topic.wishes().forEach((key, values) -> values.stream()
                .map(value -> Map.of(key, value))
                .filter(granted)
                .findFirst()
                .ifPresent(settings::putAll));
        return new NewTopic(topic.name(), topic.partitions(), copies).configs(settings);
    }

    /** A managed service does not publish its rules, so a dry run asks it about one setting at a time. */
    private boolean allows(WantedTopic topic, Map<String, String> wish) {
        return allowed.computeIfAbsent(wish, unused -> {
            // A name that another service has just taken would be refused before its settings were looked at.
            var settings = new HashMap<>(topic.needs());
            settings.putAll(wish);
            var trial = new NewTopic(topic.name() + "-trial", topic.partitions(), copies).configs(settings);
            boolean accepted =
                    isAccepted(admin.createTopics(List.of(trial), new CreateTopicsOptions().validateOnly(true))
                            .all());
            if (!accepted) {
                LOG.info("This Kafka does not allow the topic setting {}, so topics are made without it", wish);
            }
            return accepted;
        });
    }

    private static boolean isAccepted(KafkaFuture<Void> creation) {
        try {
            awaitCreated(creation);
            return true;
        } catch (CompletionException e) {
            if (e.getCause() instanceof PolicyViolationException
                    || e.getCause() instanceof InvalidConfigurationException
                    || e.getCause() instanceof InvalidRequestException) {
                return false;
            }
            throw e;
        }
    }

    private static void awaitCreated(KafkaFuture<Void> creation) {
        try {
            await(creation);
        } catch (CompletionException e) {
            // Another service that started at the same time may have won.
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    /** A broker learns of a new topic a moment after the controller has confirmed it. */
    private Map<String, Config> checkOnceVisible(List<WantedTopic> topics) {
        for (int attempt = 1; ; attempt++) {
            try {
                return check(topics);
            } catch (CompletionException e) {
                if (attempt == 600 || !(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
                new CompletableFuture<>()
                        .completeOnTimeout(attempt, 50, TimeUnit.MILLISECONDS)
                        .join();
            }
        }
    }

    /** Returns each topic's settings, by its name. */
    private Map<String, Config> check(List<WantedTopic> topics) {
        List<String> names = topics.stream().map(WantedTopic::name).toList();
        var layouts = await(admin.describeTopics(names).allTopicNames());
        Map<String, Config> found = new HashMap<>();
        await(admin.describeConfigs(names.stream()
                                .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                                .toList())
                        .all())
                .forEach((resource, config) -> found.put(resource.name(), config));
        List<String> faults = new ArrayList<>();
        for (WantedTopic topic : topics) {
            int partitions =
                    requireNonNull(layouts.get(topic.name())).partitions().size();
            if (partitions != topic.partitions()) {
                faults.add("topic %s has %d partitions and needs %d"
                        .formatted(topic.name(), partitions, topic.partitions()));
            }
            topic.needs().forEach((key, needed) -> valueOf(found.get(topic.name()), key)
                    .filter(value -> !value.equals(needed))
                    .ifPresent(value ->
                            faults.add("topic %s has %s=%s and needs %s".formatted(topic.name(), key, value, needed))));
        }
        if (!faults.isEmpty()) {
            throw new IllegalStateException(String.join("; ", faults));
        }
        return found;
    }

    /** A managed service may keep a setting to itself. */
    private static Optional<String> valueOf(@Nullable Config settings, String key) {
        return Optional.ofNullable(settings).map(all -> all.get(key)).map(ConfigEntry::value);
    }

    private static <T> T await(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
