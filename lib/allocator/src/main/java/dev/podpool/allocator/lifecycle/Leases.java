package dev.podpool.allocator.lifecycle;

import dev.podpool.client.Configs;
import dev.podpool.events.Actor;
import dev.podpool.events.Config;
import dev.podpool.events.RequestStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How long a request keeps its nodes. */
final class Leases {
    /** A shorter extension is not worth a new status. */
    private static final Duration LEAST_EXTENSION = Duration.ofSeconds(2);

    private Leases() {}

    /** The seconds that a lease or hold gets. Only an admin can exceed the tenant's {@code max-lease}, or have no end. */
    static int bounded(int asked, @Nullable Actor by, String tenant, Config config) {
        int most = Authorship.isAdmin(by) ? 0 : Configs.maxLeaseSeconds(config, tenant);
        return most > 0 && (asked == 0 || asked > most) ? most : asked;
    }

    /**
     * Moves the end of a lease by as much as the time has jumped, and returns whether it moved. Nobody can renew during
     * an outage, so an outage must use up none of a lease. A lease that began within it gets one whole period.
     */
    static boolean shift(RequestStatus status, Duration jump, Instant now) {
        Instant end = status.getLeaseExpiresAt();
        if (end == null) {
            return false;
        }
        Instant moved = Collections.min(List.of(end.plus(jump), now.plusSeconds(status.getLeaseSeconds())));
        if (Duration.between(end, moved).abs().compareTo(LEAST_EXTENSION) < 0) {
            return false;
        }
        status.setLeaseExpiresAt(moved);
        return true;
    }
}
