package dev.podpool.bench;

import dev.podpool.client.PodpoolClient;
import dev.podpool.events.RequestState;
import dev.podpool.testbed.Requester;
import java.util.concurrent.CompletableFuture;

/** From the request event to the fulfilled event, with the Java client. */
record KafkaRequester(PodpoolClient client) implements Requester {
    @Override
    public CompletableFuture<Grant> request(String label) {
        return client.request(PodpoolClient.nodes(label).build()).thenApply(status -> {
            if (status.getState() != RequestState.FULFILLED) {
                throw new IllegalStateException(status.getReason());
            }
            var node = status.getNodes().get(0);
            return new Grant(node.getId(), () -> String.valueOf(node.getPod()), () -> client.release(status.getId()));
        });
    }

    @Override
    public void close() {
        client.close();
    }
}
