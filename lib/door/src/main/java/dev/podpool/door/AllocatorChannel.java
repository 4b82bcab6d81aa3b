package dev.podpool.door;

import dev.podpool.client.Commands;
import dev.podpool.events.Reply;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;

/** What carries commands to the allocator and its records back: Kafka, or memory in a test. */
public interface AllocatorChannel extends AutoCloseable {
    /** May block while the channel is full. */
    CompletableFuture<Reply> send(SpecificRecord command);

    /** Completes when the listener has had all that was committed before this call. */
    CompletableFuture<Void> catchUp();

    boolean running();

    @Override
    void close();

    static AllocatorChannel over(Kafka kafka, Follower.Listener listener) {
        var commands = new Commands(kafka, listener, View.TOPICS, List.of());
        return new AllocatorChannel() {
            @Override
            public CompletableFuture<Reply> send(SpecificRecord command) {
                return commands.send(command);
            }

            @Override
            public CompletableFuture<Void> catchUp() {
                return commands.follower().catchUp();
            }

            @Override
            public boolean running() {
                return commands.follower().running();
            }

            @Override
            public void close() {
                commands.close();
            }
        };
    }
}
