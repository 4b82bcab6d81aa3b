package dev.podpool.request.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.request.access.Caller;
import dev.podpool.request.limits.CallSlot;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.limits.TenantRate;
import dev.podpool.request.limits.TurnKind;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import jakarta.inject.Singleton;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Runs the work that grows with the backlog or the history. It stays off the threads that answer commands, and the time
 * that it takes is charged to the tenant.
 */
@Singleton
final class HeavyReads {
    private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    private static final int CHUNK_CHARACTERS = 32 << 10;
    private static final int ROWS_PER_SLOT = 5_000;

    /** Slots bound these threads. They are never interrupted, since a Kafka consumer takes that for a failure. */
    private final Executor threads = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "heavy-read");
        thread.setDaemon(true);
        return thread;
    });

    private final Scheduler scheduler = Schedulers.fromExecutor(threads, true);
    private final TenantLimits limits;
    private final StreamLimits streams;
    private final ObjectMapper json;

    HeavyReads(TenantLimits limits, StreamLimits streams, ObjectMapper json) {
        this.limits = limits;
        this.streams = streams;
        this.json = json;
    }

    /** An {@code IllegalArgumentException} of the work is the caller's mistake. */
    <T> CompletableFuture<T> listing(Caller caller, Supplier<T> work) {
        return run(caller, TurnKind.LISTING, work);
    }

    <T> CompletableFuture<T> report(Caller caller, Supplier<T> work) {
        return run(caller, TurnKind.REPORT, work);
    }

    private <T> CompletableFuture<T> run(Caller caller, TurnKind kind, Supplier<T> work) {
        Supplier<T> checked = () -> {
            limits.take(caller, TenantRate.CORE_SECONDS, 0);
            try {
                return charged(caller, work);
            } catch (IllegalArgumentException e) {
                throw ProblemException.invalid(String.valueOf(e.getMessage()));
            } catch (KafkaException e) {
                throw ProblemException.unavailable(null);
            }
        };
        return limits.occupying(
                caller,
                CallSlot.LISTING,
                () -> limits.inTurn(caller, kind, () -> CompletableFuture.supplyAsync(checked, threads), threads));
    }

    /** One step of a stream, which cannot be refused any more and so is slowed down. Call it on {@link #scheduler}. */
    <T> T paced(Caller caller, Supplier<T> step) {
        LockSupport.parkNanos(limits.debt(caller, TenantRate.CORE_SECONDS).toNanos());
        return charged(caller, step);
    }

    private <T> T charged(Caller caller, Supplier<T> work) {
        long before = CLOCK.getCurrentThreadCpuTime();
        try {
            return work.get();
        } finally {
            limits.chargeAfterwards(caller, TenantRate.CORE_SECONDS, (CLOCK.getCurrentThreadCpuTime() - before) / 1e9);
        }
    }

    Scheduler scheduler() {
        return scheduler;
    }

    MutableHttpResponse<Flux<byte[]>> jsonArray(Caller caller, List<?> items) {
        return jsonArray(caller, items.size(), items.stream());
    }

    /** Micronaut puts the brackets around the chunks of a JSON answer, and the commas between them. */
    MutableHttpResponse<Flux<byte[]>> jsonArray(Caller caller, int rows, Stream<?> items) {
        return chunks(caller, rows, items.map(this::json), ",").contentType(MediaType.APPLICATION_JSON_TYPE);
    }

    MutableHttpResponse<Flux<byte[]>> text(Caller caller, int rows, Stream<String> pieces) {
        return chunks(caller, rows, pieces, "");
    }

    /** Makes the answer only as fast as the client takes it, so a slow client keeps no large one in memory. */
    private MutableHttpResponse<Flux<byte[]>> chunks(Caller caller, int rows, Stream<String> pieces, String separator) {
        Iterator<String> left = pieces.iterator();
        Flux<byte[]> chunks = Flux.<byte[]>generate(sink -> {
                    if (left.hasNext()) {
                        sink.next(paced(caller, () -> chunk(left, separator)));
                    } else {
                        sink.complete();
                    }
                })
                .subscribeOn(scheduler);
        return HttpResponse.ok(streams.occupying(caller, CallSlot.LISTING, 1 + rows / ROWS_PER_SLOT, chunks));
    }

    private static byte[] chunk(Iterator<String> pieces, String separator) {
        var text = new StringJoiner(separator);
        while (text.length() < CHUNK_CHARACTERS && pieces.hasNext()) {
            text.add(pieces.next());
        }
        return text.toString().getBytes(UTF_8);
    }

    String json(Object value) {
        try {
            return json.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
