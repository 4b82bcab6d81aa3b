package dev.podpool.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What a fault run can do to an installation, and how often in 25 faults. {@link FaultRun} carries it out. */
public enum Fault {
    ALLOCATOR_RESTARTS(2),
    ALLOCATOR_DIES(2),
    ALLOCATOR_FREEZES(2),
    ALLOCATOR_LOSES_ITS_STATE(1),
    LAUNCHER_RESTARTS(2),
    LAUNCHER_DIES(2),
    LAUNCHER_FREEZES(2),
    RECONCILER_RESTARTS(2),
    RECONCILER_FREEZES(2),
    BROKER_DIES(1),
    KAFKA_STOPS(1),
    API_SERVER_RESTARTS(2),
    PODS_ARE_DELETED(4);

    private final int times;

    Fault(int times) {
        this.times = times;
    }

    /** {@code count} faults in an order that the seed decides. It starts with one of each kind. */
    public static List<Fault> plan(long seed, int count) {
        var random = new Random(seed);
        List<Fault> plan = new ArrayList<>();
        while (plan.size() < count) {
            List<Fault> each = new ArrayList<>(List.of(values()));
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
