package dev.podpool.testbed;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One way to ask for a node. */
public interface Requester extends AutoCloseable {
    /**
     * @param pod looks up the name of the node's pod
     * @param release gives the node back
     */
    record Grant(String node, Supplier<String> pod, Supplier<CompletableFuture<?>> release) {}

    /** Completes when the requester knows that it has the node, and fails if the request does. */
    CompletableFuture<Grant> request(String label);

    @Override
    void close();
}
