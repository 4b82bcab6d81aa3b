package dev.podpool.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** What a fault run can do, to which kind of deployment, and how often beside the other faults. */
public enum Fault {
    ALLOCATOR_RESTARTS(Target.REPLICATED, 2),
    ALLOCATOR_DIES(Target.REPLICATED, 2),
    ALLOCATOR_FREEZES(Target.REPLICATED, 2),
    ALLOCATOR_LOSES_ITS_STATE(Target.REPLICATED, 1),
    LAUNCHER_RESTARTS(Target.REPLICATED, 2),
    LAUNCHER_DIES(Target.REPLICATED, 2),
    LAUNCHER_FREEZES(Target.REPLICATED, 2),
    RECONCILER_RESTARTS(Target.REPLICATED, 2),
    RECONCILER_FREEZES(Target.REPLICATED, 2),
    BROKER_DIES(Target.REPLICATED, 1),
    KAFKA_STOPS(Target.REPLICATED, 1),
    API_SERVER_RESTARTS(Target.REPLICATED, 2),
    PODS_ARE_DELETED(Target.REPLICATED, 4),
    STANDALONE_RESTARTS(Target.STANDALONE, 1),
    KUBELET_RESTARTS(Target.STANDALONE, 1),
    QUOTA_IS_SET(Target.STANDALONE, 1),
    WRITES_ARE_LOST(Target.STANDALONE, 2),
    DATA_IS_RESTORED(Target.STANDALONE, 1);

    public enum Target {
        REPLICATED,
        STANDALONE;

        public List<Fault> faults() {
            return Stream.of(Fault.values())
                    .filter(fault -> fault.target == this)
                    .toList();
        }
    }

    private final Target target;
    private final int times;

    Fault(Target target, int times) {
        this.target = target;
        this.times = times;
    }

    /** {@code count} faults in an order that the seed decides. It starts with one of each kind. */
    public static List<Fault> plan(Target target, long seed, int count) {
        var random = new Random(seed);
        List<Fault> plan = new ArrayList<>();
        while (plan.size() < count) {
            List<Fault> each = new ArrayList<>(target.faults());
            List<Fault> more = new ArrayList<>();
            each.forEach(fault -> more.addAll(Collections.nCopies(fault.times - 1, fault)));
            Collections.shuffle(each, random);
            Collections.shuffle(more, random);
            plan.addAll(each);
            plan.addAll(more);
        }
        return plan.subList(0, count);
    }
}
