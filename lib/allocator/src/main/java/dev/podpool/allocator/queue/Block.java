package dev.podpool.allocator.queue;

import dev.podpool.allocator.ledger.Amounts;
import dev.podpool.allocator.ledger.Limit;
import dev.podpool.allocator.ledger.ServingPool;

/** A limit that keeps a lane out of a pool, and how much of the limit each of the lane's requests needs there. */
public record Block(Limit limit, long need, ServingPool pool) {
    String explain() {
        String numbers = "%s of %s in use, %s needed"
                .formatted(Amounts.text(limit.max() - limit.room()), Amounts.text(limit.max()), Amounts.text(need));
        return limit + ": " + numbers + (need <= limit.room() ? ", and the rest is kept for a request ahead" : "");
    }
}
