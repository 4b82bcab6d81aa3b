package dev.podpool.request.http;

import dev.podpool.request.access.Caller;
import dev.podpool.request.limits.CallSlot;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.limits.TenantRate;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Flux;

/** Bounds the calls that hold a Kafka consumer or a timer for as long as they last. */
@Singleton
final class StreamLimits {
    private static final int SUBSCRIPTION_SECONDS = 10;

    private final TenantLimits limits;

    StreamLimits(TenantLimits limits) {
        this.limits = limits;
    }

    /** Refuses a stream if the caller has too many, and sends nothing once the caller's token is no longer valid. */
    <T> Flux<T> apply(Caller caller, Flux<T> stream) {
        limits.take(caller, TenantRate.CORE_SECONDS, 0);
        return occupying(caller, CallSlot.STREAM, 1, stream.takeWhile(item -> caller.isValid()));
    }

    <T> Flux<T> occupying(Caller caller, CallSlot kind, int count, Flux<T> stream) {
        // Once the stream is subscribed to, a refusal could no longer be an ordinary answer.
        Runnable leave = limits.occupy(caller, kind, count);
        var subscribed = new CompletableFuture<Boolean>();
        // Nobody subscribes to the body for a HEAD, or for a client that has already left.
        var unused = subscribed
                .orTimeout(SUBSCRIPTION_SECONDS, TimeUnit.SECONDS)
                .exceptionally(never -> {
                    leave.run();
                    return false;
                });
        return stream.doOnSubscribe(subscription -> subscribed.complete(true)).doFinally(signal -> leave.run());
    }
}
