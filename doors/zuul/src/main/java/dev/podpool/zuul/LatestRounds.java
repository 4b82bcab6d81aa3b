package dev.podpool.zuul;

import dev.podpool.client.RequestStates;
import dev.podpool.events.RequestStatus;
import dev.podpool.zuul.ZuulIds.RequestKey;
import dev.podpool.zuul.ZuulIds.Round;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The allocator's latest status for each of Zuul's requests. A standby keeps it too, to take over at once. */
final class LatestRounds {
    private record Latest(int round, RequestStatus status) {}

    private final Map<RequestKey, Latest> requests = new HashMap<>();

    /** A status comes both in a reply and on its topic, in either order. */
    void note(Round round, RequestStatus status) {
        requests.merge(round.key(), new Latest(round.number(), status), (known, heard) -> {
            boolean newer = heard.round() == known.round()
                    ? heard.status().getRevision() > known.status().getRevision()
                    : heard.round() > known.round();
            return newer ? heard : known;
        });
    }

    void forgetIfFinished(RequestKey key) {
        requests.computeIfPresent(
                key, (same, latest) -> RequestStates.isFinished(latest.status().getState()) ? null : latest);
    }

    Set<RequestKey> keys() {
        return Set.copyOf(requests.keySet());
    }

    @Nullable
    RequestStatus status(RequestKey key) {
        Latest latest = requests.get(key);
        return latest == null ? null : latest.status();
    }
}
