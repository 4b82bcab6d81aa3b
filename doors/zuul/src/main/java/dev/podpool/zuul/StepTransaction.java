package dev.podpool.zuul;

import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;

/**
 * A step as one ZooKeeper transaction. Locks cost no round trip of their own: making a lock's directory, or deleting
 * it, succeeds only if nobody contends for it, and takes the rest of the transaction down with it if somebody does.
 */
final class StepTransaction {
    private static final byte[] EMPTY = {};

    private final ElectedConnection connection;
    private final ZnodeLayout layout;
    private final List<Op> ops = new ArrayList<>();

    private StepTransaction(ElectedConnection connection) {
        this.connection = connection;
        this.layout = connection.layout;
    }

    static List<Op> of(BridgeStep step, JobSnapshot job, ElectedConnection connection) {
        var transaction = new StepTransaction(connection);
        String name = job.key().name();
        if (step instanceof BridgeStep.Claim claim) {
            transaction.write(name, claim.request());
            transaction.lock(name, job.lock());
        } else if (step instanceof BridgeStep.Answer answer) {
            // Records first: Zuul's cache hears of them before it hears that the request is fulfilled.
            answer.records().forEach(transaction::add);
            transaction.write(name, answer.request());
            transaction.unlock(name, job.lock());
        } else if (step instanceof BridgeStep.Remove remove) {
            remove.records().forEach(transaction::remove);
        } else {
            transaction.unlock(name, job.lock());
        }
        return transaction.ops;
    }

    static Op create(String path, byte[] data, CreateMode mode) {
        return Op.create(path, data, ZooDefs.Ids.OPEN_ACL_UNSAFE, mode);
    }

    private void write(String name, ZuulRequest request) {
        ops.add(Op.setData(layout.request(name), ZnodeJson.write(request.json()), request.version()));
    }

    private void lock(String name, KazooLock lock) {
        String path = layout.requestLock(name);
        if (lock.exists()) {
            ops.add(Op.delete(path, -1));
        }
        ops.add(create(path, EMPTY, CreateMode.PERSISTENT));
        ops.add(create(path + "/" + connection.contender(), EMPTY, CreateMode.EPHEMERAL_SEQUENTIAL));
    }

    /** Succeeds only if the lock is ours or nobody's. Its directory stays if others wait in it. */
    private void unlock(String name, KazooLock lock) {
        String path = layout.requestLock(name);
        if (lock.held()) {
            ops.add(Op.delete(path + "/" + lock.ours(), -1));
        } else if (!lock.exists()) {
            ops.add(create(path, EMPTY, CreateMode.PERSISTENT));
        }
        if (!(lock.held() && lock.others())) {
            ops.add(Op.delete(path, -1));
        }
    }

    private void add(NodeRecord record) {
        ops.add(create(layout.node(record.name()), ZnodeJson.write(record.json()), CreateMode.PERSISTENT));
        // kazoo would make it too, with a write of its own on the job's path.
        ops.add(create(layout.nodeLock(record.name()), EMPTY, CreateMode.PERSISTENT));
    }

    private void remove(NodeRecord record) {
        if (record.lock().exists()) {
            ops.add(Op.delete(layout.nodeLock(record.name()), -1));
        }
        ops.add(Op.delete(layout.node(record.name()), record.version()));
    }
}
