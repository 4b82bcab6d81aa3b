package dev.podpool.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.ConfigChanged;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.WriterSchemas;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends commands to the allocator and hands back its replies. Every command is safe to send again. */
public final class Commands implements AutoCloseable {
    /** The record header that asks for a {@link Reply}. Its value becomes the reply's key. */
    public static final String REPLY_KEY = "podpool-reply-key";

    public static final Duration REPLY_TIMEOUT = Duration.ofSeconds(20);

    /** A reply that was lost must not be awaited for ever on a busy system. */
    private static final int MOST_TIMEOUTS = 15;

    private final Kafka kafka;
    private final Map<String, CompletableFuture<Reply>> awaited = new ConcurrentHashMap<>();
    private final String sender = UUID.randomUUID() + "-";
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong heard = new AtomicLong();
    private final Follower follower;
    private final Producer<String, SpecificRecord> producer;
    private CompletableFuture<Void> publishing = CompletableFuture.completedFuture(null);

    public Commands(Kafka kafka) {
        this(kafka, (topic, key, event) -> {}, List.of(), List.of());
    }

    /** Follows more topics for the listener, with the consumer that brings the replies. */
    public Commands(Kafka kafka, Follower.Listener listener, List<Topic> fromStart, List<Topic> fromNow) {
        this.kafka = kafka;
        Follower.Listener both = (topic, key, event) -> {
            if (topic == Topic.REPLIES) {
                onReply(key, event);
            } else {
                listener.on(topic, key, event);
            }
        };
        follower = Follower.of(
                kafka,
                both,
                fromStart,
                Stream.concat(fromNow.stream(), Stream.of(Topic.REPLIES)).toList());
        producer = kafka.producer();
    }

    /** The key that a command must have: the request or node that it is about, which is its first field. */
    public static String keyOf(SpecificRecord command) {
        return command instanceof ConfigChanged ? "config" : String.valueOf(command.get(0));
    }

    /**
     * Completes, on a thread that must not be blocked, once the command's effects are committed. It fails with a
     * {@code TimeoutException} if the allocator answers nobody for {@link #REPLY_TIMEOUT}, or after five minutes. After any
     * failure, the command may still take effect.
     */
    public CompletableFuture<Reply> send(SpecificRecord command) {
        return sendOnce(command).thenCompose(reply -> {
            if (reply.getOutcome() != Outcome.INVALID || !reply.getMessage().startsWith(Events.UNKNOWN_SCHEMA)) {
                return CompletableFuture.completedFuture(reply);
            }
            // This client is newer than the allocator, which can read the command once it has the schema.
            return publishSchemas().thenComposeAsync(published -> sendOnce(command));
        });
    }

    private synchronized CompletableFuture<Void> publishSchemas() {
        if (publishing.isDone()) {
            publishing = CompletableFuture.runAsync(
                    () -> WriterSchemas.publish(kafka), task -> new Thread(task, "publish-schemas").start());
        }
        return publishing;
    }

    private CompletableFuture<Reply> sendOnce(SpecificRecord command) {
        String replyKey = sender + sent.incrementAndGet();
        var reply = new CompletableFuture<Reply>();
        awaited.put(replyKey, reply);
        Topic topic = command instanceof ConfigChanged ? Topic.CONFIG_CHANGES : Topic.REQUESTS;
        var record = new ProducerRecord<>(kafka.name(topic), keyOf(command), command);
        record.headers().add(REPLY_KEY, replyKey.getBytes(UTF_8));
        try {
            var unused = producer.send(record, (written, failure) -> {
                if (failure != null) {
                    reply.completeExceptionally(failure);
                }
            });
        } catch (RuntimeException e) {
            reply.completeExceptionally(e);
        }
        return untilSilence(reply, REPLY_TIMEOUT, MOST_TIMEOUTS, heard::get)
                .whenComplete((answer, failure) -> awaited.remove(replyKey, reply));
    }

    /** A long line is no outage: this waits another period while the count of replies moves. */
    static <T> CompletableFuture<T> untilSilence(
            CompletableFuture<T> reply, Duration period, int periods, LongSupplier replies) {
        long before = replies.getAsLong();
        return reply.copy().orTimeout(period.toMillis(), TimeUnit.MILLISECONDS).exceptionallyCompose(failure -> {
            if (reply.isDone()) {
                return reply;
            }
            return periods == 1 || replies.getAsLong() == before
                    ? CompletableFuture.failedFuture(failure)
                    : untilSilence(reply, period, periods - 1, replies);
        });
    }

    public Follower follower() {
        return follower;
    }

    private void onReply(String key, @Nullable SpecificRecord event) {
        heard.incrementAndGet();
        CompletableFuture<Reply> reply = awaited.get(key);
        if (reply != null) {
            reply.complete((Reply) event);
        }
    }

    @Override
    public void close() {
        producer.close(Duration.ofSeconds(5));
        follower.close();
    }
}
