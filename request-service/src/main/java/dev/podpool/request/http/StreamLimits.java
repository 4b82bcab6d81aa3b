package dev.podpool.request.http;

import dev.podpool.request.access.Caller;
import io.micronaut.http.HttpStatus;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import reactor.core.publisher.Flux;

/** Bounds the calls that hold a Kafka consumer or a timer for as long as they last. */
@Singleton
final class StreamLimits {
    static final int PER_TENANT = 16;
    private static final int ALL_TENANTS = 96;
    private static final int ALL = 128;

    private final List<Caller> open = new ArrayList<>();

    /** Refuses a stream if the caller has too many, and ends it when the caller's token runs out. */
    <T> Flux<T> apply(Caller caller, Flux<T> stream) {
        // Once the stream is subscribed to, a refusal could no longer be an ordinary answer.
        checkRoom(caller);
        Instant expiry = caller.expiry();
        return Flux.using(
                () -> enter(caller),
                entered -> expiry == null || expiry.isAfter(Instant.now().plus(Duration.ofDays(365)))
                        ? stream
                        : stream.take(Duration.between(Instant.now(), expiry)),
                this::leave);
    }

    private synchronized void checkRoom(Caller caller) {
        long own = open.stream()
                .filter(other -> Objects.equals(other.tenant(), caller.tenant()))
                .count();
        if (caller.admin() ? open.size() >= ALL : own >= PER_TENANT || open.size() >= ALL_TENANTS) {
            throw new ProblemException(
                    HttpStatus.TOO_MANY_REQUESTS,
                    "too many streams are open (%d of yours, %d in all); close one".formatted(own, open.size()));
        }
    }

    private synchronized Caller enter(Caller caller) {
        checkRoom(caller);
        open.add(caller);
        return caller;
    }

    private synchronized void leave(Caller caller) {
        open.remove(caller);
    }
}
