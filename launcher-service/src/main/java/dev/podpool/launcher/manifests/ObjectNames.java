package dev.podpool.launcher.manifests;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.Site;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * ObjectNames derive from installation, node id and attempt, so a repeated create meets its own object and never another's.
 * What a user wrote only makes them readable.
 */
public final class ObjectNames {
    private static final int LONGEST = 63;
    private static final int HASH_LENGTH = 12;
    private static final Pattern NOT_IN_NAME = Pattern.compile("[^a-z0-9]+");
    private static final Pattern NOT_IN_VALUE = Pattern.compile("[^A-Za-z0-9._-]+");
    private static final Pattern VALUE = Pattern.compile("([A-Za-z0-9]([A-Za-z0-9._-]{0,61}[A-Za-z0-9])?)?");
    private static final Pattern LOOSE_ENDS = Pattern.compile("^[._-]+|[._-]+$");
    private static final Pattern RESERVED_BY_OPENSHIFT = Pattern.compile("(openshift|kubernetes|kube)(-.*)?");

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
        return fit(slug(node.getLabel()), "-" + node.getId() + "-" + node.getInstallation() + "-" + attempt);
    }

    public static String namespace(Node node) {
        return namespace(node.getSite(), node.getId(), node.getInstallation());
    }

    public static String namespace(Site site, String nodeId, String installation) {
        if (site.getDriver() == Driver.OPENSHIFTPODS) {
            return site.getPool();
        }
        String pool = slug(site.getPool());
        boolean reserved = site.getDriver() == Driver.OPENSHIFT
                && RESERVED_BY_OPENSHIFT.matcher(pool).matches();
        return fit(reserved ? "pool-" + pool : pool, "-" + nodeId + "-" + installation);
    }

    /** The text itself if it is a valid label value. Otherwise what is valid of it, with a hash that keeps it apart. */
    public static String labelValue(String text) {
        if (VALUE.matcher(text).matches()) {
            return text;
        }
        String hash = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
        return fit(trim(NOT_IN_VALUE.matcher(text).replaceAll("-")), "-" + hash.substring(hash.length() - HASH_LENGTH));
    }

    private static String slug(String text) {
        return trim(NOT_IN_NAME.matcher(text.toLowerCase(Locale.ROOT)).replaceAll("-"));
    }

    /** Shortens the readable part, never the unique one. */
    private static String fit(String readable, String unique) {
        String start = trim(readable.substring(0, Math.min(readable.length(), LONGEST - unique.length())));
        return (start.isEmpty() ? "x" : start) + unique;
    }

    private static String trim(String text) {
        return LOOSE_ENDS.matcher(text).replaceAll("");
    }
}
