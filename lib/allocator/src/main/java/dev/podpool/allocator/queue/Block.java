package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Amounts;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.ServingPool;
import dev.podpool.events.StoredBlock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A limit that keeps a lane out of a pool.
 *
 * @param need how much of the limit each of the lane's requests needs there
 * @param aside whether the need exceeds what jobs that end can free. The lane then lets others pass.
 */
public record Block(Limit limit, long need, ServingPool pool, boolean aside) {
    String explain() {
        String why = "";
        if (aside && limit.attainable() < limit.max()) {
            why = ", and %s is held or stuck, so others may pass"
                    .formatted(Amounts.text(limit.max() - limit.attainable()));
        } else if (need <= limit.room()) {
            why = ", and the rest is kept for a request ahead";
        }
        return "%s: %s of %s in use, %s needed%s"
                .formatted(
                        limit,
                        Amounts.text(limit.max() - limit.room()),
                        Amounts.text(limit.max()),
                        Amounts.text(need),
                        why);
    }

    StoredBlock stored() {
        return new StoredBlock(limit.toString(), need, pool.name(), aside);
    }

    /** The stored blocks of a lane that still name one of its limits, in their order. */
    static Map<Limit, Block> restore(Lane lane, List<StoredBlock> stored) {
        Map<Limit, Block> blocks = new LinkedHashMap<>();
        for (StoredBlock block : stored) {
            for (ServingPool pool : lane.pools()) {
                if (pool.name().equals(block.getPool())) {
                    Stream.concat(pool.limits().stream(), lane.tenant().limits().stream())
                            .filter(limit -> limit.toString().equals(block.getLimit()))
                            .forEach(limit ->
                                    blocks.put(limit, new Block(limit, block.getNeed(), pool, block.getAside())));
                }
            }
        }
        return blocks;
    }
}
