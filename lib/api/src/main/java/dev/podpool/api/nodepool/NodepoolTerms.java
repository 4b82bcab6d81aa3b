package dev.podpool.api.nodepool;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** What Nodepool calls the things that podpool has its own words for. */
public final class NodepoolTerms {
    private NodepoolTerms() {}

    /** A pod in its pool's namespace is known by both names, and a node with a namespace of its own by that. */
    public static @Nullable String serverId(String pool, @Nullable String namespace, @Nullable String pod) {
        return pool.equals(namespace) && pod != null ? namespace + "-" + pod : namespace;
    }

    public static String nodeState(String state) {
        return switch (state) {
            case "launching" -> "building";
            case "held" -> "hold";
            case "stray" -> "failed";
            default -> state;
        };
    }

    public static String requestState(String state) {
        return switch (state) {
            case "waiting" -> "requested";
            case "launching" -> "pending";
            default -> state;
        };
    }

    public static String resource(String name) {
        return name.equals("pods") ? "instances" : name;
    }

    /** A whole amount has no decimal point. */
    public static String amount(double amount) {
        return BigDecimal.valueOf(amount).stripTrailingZeros().toPlainString();
    }
}
