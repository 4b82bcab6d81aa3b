package dev.podpool.zuul;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How the ids that Zuul shows relate to podpool's. */
public final class ZuulIds {
    static final String DOOR = "zuul";
    static final Pattern REQUEST_NAME = Pattern.compile("\\d{1,9}-\\d{10}");
    private static final Pattern REQUEST_ID =
            Pattern.compile(DOOR + ":(" + REQUEST_NAME + "):([a-z0-9]+):([1-9]\\d{0,3})");

    /**
     * One request in ZooKeeper.
     *
     * @param name its znode's name, such as {@code 200-0000000042}
     * @param epoch tells one run of ZooKeeper's sequence from the next, as names repeat after its data is wiped
     */
    record RequestKey(String name, String epoch) {
        int precedence() {
            return Integer.parseInt(name.substring(0, name.indexOf('-')));
        }
    }

    /** One podpool request. A request in ZooKeeper takes another round when the last ended without an answer. */
    record Round(RequestKey key, int number) {
        static Optional<Round> parse(String requestId) {
            Matcher parts = REQUEST_ID.matcher(requestId);
            return parts.matches()
                    ? Optional.of(
                            new Round(new RequestKey(parts.group(1), parts.group(2)), Integer.parseInt(parts.group(3))))
                    : Optional.empty();
        }

        String requestId() {
            return DOOR + ":" + key.name() + ":" + key.epoch() + ":" + number;
        }
    }

    private ZuulIds() {}

    /** The id under which Zuul knows a request, or the id itself if it is not Zuul's. */
    static String zuulRequestId(String requestId) {
        return Round.parse(requestId).map(round -> round.key().name()).orElse(requestId);
    }

    /**
     * The id under which Zuul knows a node: its own, with a 9 for the leading 0. Nodepool names its records by
     * ZooKeeper's sequence, which ends at 2147483647, so the two never meet.
     */
    static String zuulNodeId(String nodeId) {
        return nodeId.startsWith("0") ? "9" + nodeId.substring(1) : nodeId;
    }

    /** A node's own id, given either that or the one that Zuul shows. */
    public static String nodeId(String id) {
        return id.length() == 10 && id.startsWith("9") ? "0" + id.substring(1) : id;
    }
}
