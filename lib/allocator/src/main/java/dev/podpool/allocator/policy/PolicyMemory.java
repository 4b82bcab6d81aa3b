package dev.podpool.allocator.policy;

import dev.podpool.events.FailureStreak;
import dev.podpool.events.LearnedQuota;
import dev.podpool.events.LearnedSize;
import dev.podpool.events.PoolMemory;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** The policies that learn from launches. What they know is stored by pool, and outlives restarts and config changes. */
public final class PolicyMemory {
    private final Set<String> changed = new TreeSet<>();
    private final PoolNotes<FailureStreak> streaks = new PoolNotes<>(changed::add);
    private final PoolNotes<LearnedQuota> quotas = new PoolNotes<>(changed::add);
    private final PoolNotes<LearnedSize> sizes = new PoolNotes<>(changed::add);
    private final BackOff backOff = new BackOff(streaks);
    private final QuotaPolicy quotaPolicy = new QuotaPolicy(quotas);
    private final SizePolicy sizePolicy = new SizePolicy(sizes);

    public BackOff backOff() {
        return backOff;
    }

    public QuotaPolicy quotas() {
        return quotaPolicy;
    }

    public SizePolicy sizes() {
        return sizePolicy;
    }

    public void restore(PoolMemory stored) {
        streaks.restore(stored.getPool(), stored.getStreaks());
        quotas.restore(stored.getPool(), stored.getQuotas());
        sizes.restore(stored.getPool(), stored.getSizes());
    }

    public PoolMemory of(String pool) {
        return new PoolMemory(pool, streaks.of(pool), quotas.of(pool), sizes.of(pool));
    }

    /** Moves every remembered time, after the clock has stepped back. */
    public void shift(Duration by) {
        for (var note : streaks.all()) {
            streaks.put(
                    note.pool(),
                    note.key(),
                    FailureStreak.newBuilder(note.value())
                            .setUntil(note.value().getUntil().plus(by))
                            .build());
        }
        for (var note : quotas.all()) {
            quotas.put(
                    note.pool(),
                    note.key(),
                    LearnedQuota.newBuilder(note.value())
                            .setChangedAt(note.value().getChangedAt().plus(by))
                            .build());
        }
        for (var note : sizes.all()) {
            sizes.put(
                    note.pool(),
                    note.key(),
                    LearnedSize.newBuilder(note.value())
                            .setCheckedAt(note.value().getCheckedAt().plus(by))
                            .build());
        }
    }

    /** Adds the records that changed since the last call, and names their pools. */
    public void takeChanged(List<SpecificRecord> records, Consumer<String> onChanged) {
        changed.forEach(onChanged);
        changed.forEach(pool -> records.add(of(pool)));
        changed.clear();
    }
}
