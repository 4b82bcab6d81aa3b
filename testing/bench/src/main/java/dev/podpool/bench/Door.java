package dev.podpool.bench;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One way to ask for a node. */
interface Door extends AutoCloseable {
    /** @param release gives the node back */
    record Grant(String node, Supplier<CompletableFuture<?>> release) {}

    /** Completes when the requester knows that it has the node, and fails if the request does. */
    CompletableFuture<Grant> request(String label);

    @Override
    void close();
}
