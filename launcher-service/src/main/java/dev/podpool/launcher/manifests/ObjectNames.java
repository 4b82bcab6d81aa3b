package dev.podpool.launcher.manifests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.Node;
import dev.podpool.formats.KubernetesNames;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Names derive from installation, node id and attempt, so a repeated create meets its own object and never another's.
 * What a user wrote only makes them readable.
 */
public final class ObjectNames {

    private static final int HASH_LENGTH = 12;

    private static final Pattern NOT_IN_VALUE = Pattern.compile("[^A-Za-z0-9._-]+");

    /** @param attempt 0 for a namespace */
    public record Origin(String nodeId, int attempt) {}

    /** Reads back the names of one installation's namespaces and pods, and of the claims named after those pods. */
    public static final class Reader {
        private final Pattern pattern;

        public Reader(String installation) {
            pattern = Pattern.compile("-(\\d{10})-" + Pattern.quote(installation) + "(?:$|-(\\d{1,9})(?:$|-))");
        }

        public Optional<Origin> origin(String name) {
            var match = pattern.matcher(name);
            return match.find()
                    ? Optional.of(
                            new Origin(match.group(1), match.group(2) == null ? 0 : Integer.parseInt(match.group(2))))
                    : Optional.empty();
        }
    }

    private ObjectNames() {}

    /** Also the name of the node's account, role and binding. */
    public static String pod(Node node, int attempt) {
        return fit(
                KubernetesNames.slug(node.getLabel()),
                "-" + node.getId() + "-" + node.getInstallation() + "-" + attempt);
    }

    /** The name of a namespace that is made for one node. */
    public static String namespace(String pool, String nodeId, String installation) {
        return fit(KubernetesNames.slug(pool), "-" + nodeId + "-" + installation);
    }

    /** The text itself if it is a valid label value. Otherwise what is valid of it, with a hash that keeps it apart. */
    public static String labelValue(String text) {
        if (KubernetesNames.isLabelValue(text)) {
            return text;
        }
        return fit(NOT_IN_VALUE.matcher(text).replaceAll("-"), hashOf(text));
    }

    /** A name that reads like the text, and differs from that of any other text. */
    static String distinctSlug(String text) {
        return fit(KubernetesNames.slug(text), hashOf(text));
    }

    private static String hashOf(String text) {
        String hash = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
        return "-" + hash.substring(hash.length() - HASH_LENGTH);
    }

    /** Shortens the readable part, never the unique one. */
    private static String fit(String readable, String unique) {
        String start = KubernetesNames.fit(readable, KubernetesNames.MAX_LABEL - unique.length());
        return (start.isEmpty() ? "x" : start) + unique;
    }
}
