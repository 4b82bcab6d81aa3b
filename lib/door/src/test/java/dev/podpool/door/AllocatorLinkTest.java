package dev.podpool.door;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AllocatorLinkTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final RequestReleased RELEASE =
            RequestReleased.newBuilder().setId("job").build();

    private final BlockingQueue<CompletableFuture<Void>> catchUps = new LinkedBlockingQueue<>();
    private final BlockingQueue<CompletableFuture<Reply>> replies = new LinkedBlockingQueue<>();
    private final Semaphore room = new Semaphore(1);
    private final AllocatorLink link = new AllocatorLink(listener -> new AllocatorChannel() {
        @Override
        public CompletableFuture<Reply> send(SpecificRecord command) {
            room.acquireUninterruptibly();
            room.release();
            return added(replies);
        }

        @Override
        public CompletableFuture<Void> catchUp() {
            return added(catchUps);
        }

        @Override
        public boolean running() {
            return true;
        }

        @Override
        public void close() {}
    });

    private static <T> CompletableFuture<T> added(BlockingQueue<CompletableFuture<T>> queue) {
        var future = new CompletableFuture<T>();
        queue.add(future);
        return future;
    }

    private static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
        return queue.poll(PATIENCE.toSeconds(), SECONDS);
    }

    private static RequestStatus status(int revision, RequestState state) {
        return RequestStatus.newBuilder()
                .setId("job")
                .setRevision(revision)
                .setState(state)
                .setLabels(List.of("small"))
                .setTenant("blue")
                .setPriority(200)
                .setRelativePriority(0)
                .setCreatedAt(Instant.EPOCH)
                .setUpdatedAt(Instant.EPOCH)
                .build();
    }

    @AfterEach
    void close() {
        link.close();
    }

    @Test
    void itIsReadyOnlyOnceACatchUpHasSucceeded() throws Exception {
        next(catchUps).completeExceptionally(new TimeoutException());
        assertThat(link.ready()).isFalse();
        next(catchUps).complete(null);
        assertThat(link.loaded()).succeedsWithin(PATIENCE);
        assertThat(link.ready()).isTrue();
    }

    @Test
    void callersThatComeDuringACatchUpShareTheNextOne() throws Exception {
        next(catchUps).complete(null);
        var first = link.current();
        CompletableFuture<Void> running = next(catchUps);
        var second = link.current();
        var third = link.current();

        running.complete(null);
        assertThat(first).succeedsWithin(PATIENCE);
        CompletableFuture<Void> shared = next(catchUps);
        assertThat(second).isNotDone();

        shared.complete(null);
        assertThat(CompletableFuture.allOf(second, third)).succeedsWithin(PATIENCE);
        assertThat(catchUps).isEmpty();
    }

    @Test
    void aFailedCatchUpFailsOnlyItsOwnCallers() throws Exception {
        next(catchUps).complete(null);
        var first = link.current();
        CompletableFuture<Void> running = next(catchUps);
        var second = link.current();
        running.completeExceptionally(new TimeoutException());
        next(catchUps).complete(null);
        assertThat(first).failsWithin(PATIENCE).withThrowableThat().withCauseInstanceOf(TimeoutException.class);
        assertThat(second).succeedsWithin(PATIENCE);
    }

    @Test
    void aSenderReadsNothingOlderThanItsReply() throws Exception {
        link.view().on(Topic.REQUEST_STATUS, "job", status(1, RequestState.WAITING));
        var sent = link.send(RELEASE);
        next(replies)
                .complete(Reply.newBuilder()
                        .setOutcome(Outcome.DONE)
                        .setStatus(status(3, RequestState.CANCELLED))
                        .build());
        assertThat(sent).succeedsWithin(PATIENCE);
        link.view().on(Topic.REQUEST_STATUS, "job", status(2, RequestState.LAUNCHING));
        assertThat(link.view().request("job")).map(RequestStatus::getState).contains(RequestState.CANCELLED);
    }

    @Test
    void aFullChannelRefusesCommandsAndBlocksNoCaller() {
        room.acquireUninterruptibly();
        List<CompletableFuture<Reply>> sent = new ArrayList<>();
        for (int i = 0; i < 10_002; i++) {
            sent.add(link.send(RELEASE));
        }
        assertThat(sent.get(0)).isNotDone();
        assertThat(sent.get(10_001)).failsWithin(PATIENCE);
        room.release();
    }

    @Test
    void everyObserverHearsOfAChange() {
        List<String> heard = new ArrayList<>();
        for (String door : List.of("first", "second")) {
            link.view().observe(new View.Observer() {
                @Override
                public void requestChanged(RequestStatus before, RequestStatus after) {
                    heard.add(door + " " + after.getId());
                }
            });
        }
        link.view().on(Topic.REQUEST_STATUS, "job", status(1, RequestState.WAITING));
        assertThat(heard).containsExactly("first job", "second job");
    }
}
