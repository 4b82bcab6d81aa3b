package dev.podpool.door;

import static java.util.Objects.requireNonNull;

import dev.podpool.client.Commands;
import dev.podpool.events.Actor;
import dev.podpool.events.Node;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.runtime.Service;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * The doors' connection to the allocator: commands go out, and a {@link View} comes back. Futures complete on worker
 * threads, where it is fine to build an answer. A future fails only if Kafka or the allocator is out of reach.
 */
public final class AllocatorLink implements Service {
    private static final int UNSENT_LIMIT = 10_000;
    private static final int CATCH_UP_SECONDS = 10;

    private final View view = new View();
    private final AllocatorChannel channel;
    private final CompletableFuture<View> loaded = new CompletableFuture<>();
    private final ExecutorService workers = Executors.newFixedThreadPool(4, task -> new Thread(task, "front-door"));

    /** A producer blocks while its buffer is full, so sending has a thread of its own. */
    private final ExecutorService sender = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(UNSENT_LIMIT), task -> new Thread(task, "commands"));

    private CompletableFuture<?> runningCatchUp = CompletableFuture.completedFuture(view);
    private @Nullable CompletableFuture<View> nextCatchUp;

    public AllocatorLink(Kafka kafka) {
        this(listener -> AllocatorChannel.over(kafka, listener));
    }

    /** @param connect opens a channel that feeds the given listener */
    public AllocatorLink(Function<Follower.Listener, AllocatorChannel> connect) {
        channel = connect.apply(view);
        load();
    }

    private void load() {
        var unused = channel.catchUp().whenComplete((done, failure) -> {
            if (failure == null) {
                loaded.complete(view);
            } else if (channel.running()) {
                CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(this::load);
            }
        });
    }

    /** Completes when the view has caught up for the first time, however long that takes. */
    public CompletableFuture<View> loaded() {
        return loaded.copy();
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
        return channel.catchUp().orTimeout(CATCH_UP_SECONDS, TimeUnit.SECONDS);
    }

    public CompletableFuture<Reply> send(SpecificRecord command) {
        try {
            return CompletableFuture.completedFuture(signed(command))
                    .thenComposeAsync(channel::send, sender)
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

    /** As {@link #send}, for a door with a thread of its own: it waits out a full channel and a long line. */
    public CompletableFuture<Reply> sendBlocking(SpecificRecord command) {
        return channel.send(signed(command));
    }

    /** A command that names no sender, about a door's request or its node, is that door's. The history then says so. */
    private SpecificRecord signed(SpecificRecord command) {
        var by = command.getSchema().getField("by");
        if (by == null || command.get(by.pos()) != null) {
            return command;
        }
        String key = Commands.keyOf(command);
        return Doors.of(key)
                .or(() -> view.node(key).map(Node::getRequestId).flatMap(Doors::of))
                .map(door -> {
                    SpecificRecord copy = SpecificData.get().deepCopy(command.getSchema(), command);
                    copy.put(by.pos(), new Actor(door.name(), true, null));
                    return copy;
                })
                .orElse(command);
    }

    public Executor workers() {
        return workers;
    }

    @Override
    public boolean ready() {
        return loaded.isDone();
    }

    @Override
    public boolean healthy() {
        return channel.running();
    }

    @Override
    public void close() {
        sender.shutdownNow();
        channel.close();
        workers.shutdown();
    }
}
