package dev.podpool.faults;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.client.PodpoolClient;
import dev.podpool.client.SealingKey;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Auditor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** A steady load from well-behaved CI systems: they send a command again until it is answered. */
final class Jobs {

    final Queue<String> ids = new ConcurrentLinkedQueue<>();

    private final PodpoolClient client;
    private final Auditor auditor;
    private final String key = SealingKey.generate().publicKey();
    private final AtomicLong count = new AtomicLong();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<CompletableFuture<Void>> workers = new ArrayList<>();
    private volatile boolean stopping;

    Jobs(PodpoolClient client, Auditor auditor, long seed, int clients) {
        this.client = client;
        this.auditor = auditor;
        for (int i = 0; i < clients; i++) {
            var random = new Random(seed * clients + i);
            workers.add(CompletableFuture.runAsync(
                    () -> {
                        while (!stopping) {
                            job(random);
                        }
                    },
                    threads));
        }
    }

    private void job(Random random) {
        var request = named(
                        random.nextInt(5) == 0 ? PodpoolClient.nodes("plain", "volume") : PodpoolClient.nodes("plain"))
                .setTenant("tenant-" + random.nextInt(3))
                .setCredentialKey(random.nextInt(5) == 0 ? key : null)
                .build();
        if (random.nextInt(10) == 0) {
            // Cancelled at once, and so often in the middle of its launch.
            var unused = client.request(request);
            untilAnswered(() -> client.release(request.getId()).exceptionallyCompose(unknown -> client.request(request)
                    .thenCompose(status -> client.release(request.getId()))));
            return;
        }
        RequestStatus status = untilAnswered(() -> client.request(request));
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(400)));
        eventually().ignoreExceptions().untilAsserted(() -> auditor.jobEnds(status));
        untilAnswered(() -> client.release(request.getId()));
    }

    /** Makes a request with enough nodes to need every launcher, and returns the {@code nanoTime} of its outcome. */
    long probe() {
        var request = named(PodpoolClient.nodes(Collections.nCopies(6, "plain").toArray(String[]::new)))
                .setPriority(0)
                .build();
        untilAnswered(() -> client.request(request));
        long served = System.nanoTime();
        untilAnswered(() -> client.release(request.getId()));
        return served;
    }

    private NodesRequested.Builder named(NodesRequested.Builder request) {
        request.setId("job-" + count.incrementAndGet());
        ids.add(request.getId());
        return request;
    }

    private static RequestStatus untilAnswered(Supplier<CompletableFuture<RequestStatus>> command) {
        return eventually()
                .pollInSameThread()
                .ignoreExceptions()
                .until(() -> command.get().get(30, TimeUnit.SECONDS), status -> true);
    }

    /** Lets each job end, and throws if one never got an answer. */
    void stop() {
        stopping = true;
        threads.shutdown();
        workers.forEach(CompletableFuture::join);
    }
}
