package dev.podpool.request.http;

import dev.podpool.request.access.Caller;
import dev.podpool.request.limits.CallSlot;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.limits.TenantRate;
import io.micronaut.core.order.Ordered;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.RequestFilter;
import io.micronaut.http.annotation.ResponseFilter;
import io.micronaut.http.annotation.ServerFilter;
import io.micronaut.http.filter.ServerFilterPhase;
import io.micronaut.http.server.netty.NettyHttpRequest;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Counts every call against its tenant, before its body is read. */
@ServerFilter(ServerFilter.MATCH_ALL_PATTERN)
final class CallGate implements Ordered {
    private static final String LEAVE = "podpool.leave";
    private static final int SLOT_BYTES = 16 << 10;

    private final TenantLimits limits;

    CallGate(TenantLimits limits) {
        this.limits = limits;
    }

    @RequestFilter
    void admit(HttpRequest<?> request) {
        request.getUserPrincipal(Caller.class).ifPresent(caller -> {
            limits.take(caller, TenantRate.CALLS, 1);
            Runnable leave = limits.occupy(caller, CallSlot.CALL, 1 + bytes(request) / SLOT_BYTES);
            Runnable stopWatching = ifClientLeaves(request, leave);
            request.setAttribute(LEAVE, (Runnable) () -> {
                stopWatching.run();
                leave.run();
            });
        });
    }

    @ResponseFilter
    void finish(HttpRequest<?> request, MutableHttpResponse<?> response) {
        // Micronaut logs a stack trace for a chunk that another thread hands it just as the client leaves.
        if (response.body() instanceof Flux<?> chunks) {
            Channel channel = channel(request);
            response.body(chunks.publishOn(Schedulers.fromExecutor(channel.eventLoop()), 1)
                    // A chunk that comes just after the answer was given up finds no thread to take it.
                    .onErrorResume(
                            RejectedExecutionException.class,
                            late -> channel.isActive() ? Flux.error(late) : Flux.never())
                    .takeWhile(chunk -> channel.isActive())
                    .transform(CallGate.endingOnlyIfOpen(channel)));
        }
        request.getAttribute(LEAVE, Runnable.class).ifPresent(Runnable::run);
    }

    /** Micronaut also fails on the end of an empty answer whose client has left, so it is not told of that end. */
    private static <T> Function<Flux<T>, Flux<T>> endingOnlyIfOpen(Channel channel) {
        return chunks -> chunks.concatWith(Flux.defer(() -> channel.isActive() ? Flux.empty() : Flux.never()));
    }

    /** Micronaut does not tell a call that its connection has closed. Returns what ends the watch. */
    static Runnable ifClientLeaves(HttpRequest<?> request, Runnable then) {
        ChannelFuture closed = channel(request).closeFuture();
        ChannelFutureListener listener = unused -> then.run();
        var unused = closed.addListener(listener);
        return () -> {
            var ignored = closed.removeListener(listener);
        };
    }

    private static Channel channel(HttpRequest<?> request) {
        return ((NettyHttpRequest<?>) request).getChannelHandlerContext().channel();
    }

    /** No more of a body than the limit for JSON is ever held. */
    private static int bytes(HttpRequest<?> request) {
        long body = request.getHeaders().contains(HttpHeaders.TRANSFER_ENCODING)
                ? HttpApi.MAX_BODY_BYTES
                : request.getContentLength();
        int headers = request.getHeaders().values().stream()
                .flatMap(values -> values.stream())
                .mapToInt(value -> 100 + value.length())
                .sum();
        return headers + (int) Math.max(0, Math.min(body, HttpApi.MAX_BODY_BYTES));
    }

    @Override
    public int getOrder() {
        return ServerFilterPhase.SECURITY.after();
    }
}
