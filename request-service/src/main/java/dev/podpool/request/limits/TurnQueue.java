package dev.podpool.request.limits;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/** Lets a few of one tenant's tasks run at once, so that its burst lines up here and not in front of other tenants. */
final class TurnQueue {
    private final Queue<CompletableFuture<Void>> waiting = new ArrayDeque<>();
    private int free;

    TurnQueue(int width) {
        free = width;
    }

    /** A task that had to wait starts on the executor. */
    <T> CompletableFuture<T> run(Supplier<CompletableFuture<T>> task, Executor executor) {
        CompletableFuture<Void> turn = takeTurn();
        CompletableFuture<T> result = turn.isDone()
                ? turn.thenCompose(unused -> task.get())
                : turn.thenComposeAsync(unused -> task.get(), executor);
        return result.whenComplete((value, failure) -> passOn());
    }

    private synchronized CompletableFuture<Void> takeTurn() {
        var turn = new CompletableFuture<Void>();
        if (free > 0) {
            free--;
            turn.complete(null);
        } else {
            waiting.add(turn);
        }
        return turn;
    }

    private void passOn() {
        CompletableFuture<Void> next;
        synchronized (this) {
            next = waiting.poll();
            if (next == null) {
                free++;
                return;
            }
        }
        next.complete(null);
    }
}
