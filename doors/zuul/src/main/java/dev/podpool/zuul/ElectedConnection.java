package dev.podpool.zuul;

import dev.podpool.runtime.Loop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;

/**
 * One unbroken connection of the elected bridge. Once it has ended, none of its callbacks runs, so nothing is decided
 * from what was read before a gap. Its writes ride on the session that won the election, which fences a deposed bridge.
 */
final class ElectedConnection implements Executor {
    static final Duration RETRY = Duration.ofSeconds(1);

    final ZooKeeper zooKeeper;
    final ZnodeLayout layout;

    private final Loop loop;
    private final Consumer<KeeperException> onFailure;
    private final String contender;
    private boolean ended;

    ElectedConnection(ZooKeeper zooKeeper, ZnodeLayout layout, Loop loop, Consumer<KeeperException> onFailure) {
        this.zooKeeper = zooKeeper;
        this.layout = layout;
        this.loop = loop;
        this.onFailure = onFailure;
        this.contender = "%032x__lock__".formatted(zooKeeper.getSessionId());
    }

    /** What this session's lock contenders are named, before their sequence number. kazoo ignores any other form. */
    String contender() {
        return contender;
    }

    @Override
    public void execute(Runnable task) {
        after(Duration.ZERO, task);
    }

    void after(Duration delay, Runnable task) {
        loop.after(delay, () -> {
            if (!ended) {
                task.run();
            }
        });
    }

    /** Handles the reply to a read. One that failed would leave a hole in the mirror, so it ends the connection. */
    void reply(int code, String path, Runnable task) {
        boolean answered = code == Code.OK.intValue() || code == Code.NONODE.intValue();
        execute(answered ? task : () -> onFailure.accept(KeeperException.create(Code.get(code), path)));
    }

    /** All or nothing. It completes on ZooKeeper's thread. */
    CompletableFuture<Void> write(List<Op> ops) {
        var written = new CompletableFuture<Void>();
        zooKeeper.multi(
                ops,
                (code, path, context, results) -> {
                    if (code == Code.OK.intValue()) {
                        written.complete(null);
                    } else {
                        written.completeExceptionally(KeeperException.create(
                                Code.get(code), ops.get(0).getPath()));
                    }
                },
                null);
        return written;
    }

    void end() {
        ended = true;
    }
}
