package dev.podpool.door;

import static java.util.Objects.requireNonNull;

import dev.podpool.client.Commands;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.runtime.Service;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * A front door's connection to the allocator: commands out, a {@link View} back. No method blocks, and futures complete
 * on worker threads, where it is fine to build an answer. One fails only if Kafka or the allocator is out of reach.
 */
public final class AllocatorLink implements Service {
    private static final int UNSENT_LIMIT = 10_000;
    private static final int CATCH_UP_SECONDS = 10;

    private final View view = new View();
    private final Follower follower;
    private final Commands commands;
    private final ExecutorService workers = Executors.newFixedThreadPool(4, task -> new Thread(task, "front-door"));

    /** A producer blocks while its buffer is full, so sending has a thread of its own. */
    private final ExecutorService sender = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(UNSENT_LIMIT), task -> new Thread(task, "commands"));

    private CompletableFuture<?> runningCatchUp = CompletableFuture.completedFuture(view);
    private @Nullable CompletableFuture<View> nextCatchUp;
    private volatile boolean ready;

    /** @param door hears of each event after the view, for a front door that keeps a state of its own */
    public AllocatorLink(Kafka kafka, Follower.Listener door) {
        Follower.Listener both = (topic, key, event) -> {
            view.on(topic, key, event);
            door.on(topic, key, event);
        };
        commands = new Commands(kafka, both, View.TOPICS, List.of());
        follower = commands.follower();
        becomeReady();
    }

    private void becomeReady() {
        var unused = follower.catchUp().whenComplete((done, failure) -> {
            ready = failure == null;
            if (!ready && follower.running()) {
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(this::becomeReady);
            }
        });
    }

    /** The view as it is, which may lag. */
    public View view() {
        return view;
    }

    /** The view, once it has all that was committed before this call. Callers that come together share one check. */
    public synchronized CompletableFuture<View> current() {
        if (nextCatchUp == null) {
            nextCatchUp = runningCatchUp
                    .handle((done, failure) -> view)
                    .thenComposeAsync(unused -> beginCatchUp(), workers)
                    .thenApply(done -> view);
        }
        return nextCatchUp.whenCompleteAsync((done, failure) -> {}, workers);
    }

    private synchronized CompletableFuture<Void> beginCatchUp() {
        runningCatchUp = requireNonNull(nextCatchUp);
        nextCatchUp = null;
        return follower.catchUp().orTimeout(CATCH_UP_SECONDS, TimeUnit.SECONDS);
    }

    public CompletableFuture<Reply> send(SpecificRecord command) {
        try {
            return CompletableFuture.completedFuture(command)
                    .thenComposeAsync(commands::send, sender)
                    .orTimeout(Commands.REPLY_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    .whenCompleteAsync((reply, failure) -> remember(command, reply), workers);
        } catch (RejectedExecutionException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private void remember(SpecificRecord command, @Nullable Reply reply) {
        RequestStatus status = reply == null ? null : reply.getStatus();
        if (status != null && !(command instanceof StatusAsked)) {
            view.remember(status);
        }
    }

    /** For a front door that has a thread of its own, on which it may block. */
    public Commands commands() {
        return commands;
    }

    public Executor workers() {
        return workers;
    }

    @Override
    public boolean ready() {
        return ready;
    }

    @Override
    public boolean healthy() {
        return follower.running();
    }

    @Override
    public void close() {
        sender.shutdownNow();
        commands.close();
        workers.shutdown();
    }
}
