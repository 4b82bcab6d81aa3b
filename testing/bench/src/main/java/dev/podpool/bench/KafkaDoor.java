package dev.podpool.bench;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.RequestState;
import java.util.concurrent.CompletableFuture;

/** From the request event to the fulfilled event, with the Java client. */
record KafkaDoor(PodpoolClient client) implements Door {
    @Override
    public CompletableFuture<Grant> request(String label) {
        return client.request(PodpoolClient.nodes(label).build()).thenApply(status -> {
            if (status.getState() != RequestState.FULFILLED) {
                throw new IllegalStateException(status.getReason());
            }
            return new Grant(status.getNodes().get(0).getId(), () -> client.release(status.getId()));
        });
    }

    @Override
    public void close() {
        client.close();
    }
}
