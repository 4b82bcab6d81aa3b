package dev.podpool.runtime;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Services that start side by side, and then count as one. */
public final class ServiceGroup implements Service {
    private final List<CompletableFuture<? extends Service>> members = new CopyOnWriteArrayList<>();

    /** Starts a member on a thread of its own. */
    public <S extends Service> CompletableFuture<S> start(Supplier<S> service) {
        CompletableFuture<S> starting = inBackground(service);
        members.add(starting);
        return starting;
    }

    /** Waits until every member has started, and throws what the first that failed threw. */
    public void awaitStart() {
        members.forEach(ServiceGroup::result);
    }

    public static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task, "start").start());
    }

    /** As {@code join}, but it throws the failure itself, whose message is written for the user. */
    public static <T> T result(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public boolean ready() {
        return !members.isEmpty()
                && members.stream()
                        .allMatch(member -> started(member) && member.join().ready());
    }

    @Override
    public boolean healthy() {
        return members.stream()
                .allMatch(member -> !started(member) || member.join().healthy());
    }

    private static boolean started(CompletableFuture<?> member) {
        return member.isDone() && !member.isCompletedExceptionally();
    }

    /** Closes the last first, and waits for those that are still starting. */
    @Override
    public void close() {
        var closing = new ArrayList<>(members);
        Collections.reverse(closing);
        closing.forEach(member -> member.thenAccept(Service::close)
                .exceptionally(neverStarted -> null)
                .join());
    }
}
