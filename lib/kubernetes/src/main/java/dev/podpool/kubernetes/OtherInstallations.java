package dev.podpool.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.events.Driver;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.formats.KubernetesNames;
import dev.podpool.formats.PoolNames;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nodes that other installations have in a pool. A new data folder, or new topics, begin a new installation,
 * which neither counts nor deletes what the earlier one left.
 */
public final class OtherInstallations {
    private static final Pattern NODE_NAME = Pattern.compile("-\\d{10}-([a-z0-9]{8})(-\\d+)?$");
    private static final String LABEL = "podpool.dev/installation";
    private static final int NAMED = 10;

    private OtherInstallations() {}

    /** The path that lists the pool's pods, namespaces or projects. */
    public static String listing(Provider provider, Pool pool, @Nullable String own) {
        String selector =
                "?labelSelector=" + URLEncoder.encode(own == null ? LABEL : LABEL + "," + LABEL + "!=" + own, UTF_8);
        return switch (provider.getDriver()) {
            case OPENSHIFTPODS -> "/api/v1/namespaces/" + pool.getName() + "/pods" + selector;
            case KUBERNETES -> "/api/v1/namespaces" + selector;
            case OPENSHIFT -> "/apis/project.openshift.io/v1/projects";
        };
    }

    /** @param own the id of this installation, or null if it is not known */
    public static List<Finding> in(JsonNode listing, Provider provider, Pool pool, @Nullable String own) {
        String prefix = "(pool-)?" + KubernetesNames.fit(KubernetesNames.slug(pool.getName()), 43);
        Map<String, List<String>> names = new TreeMap<>();
        for (JsonNode item : listing.path("items")) {
            String name = item.at("/metadata/name").asText();
            Matcher match = NODE_NAME.matcher(name);
            if (match.find()
                    && !match.group(1).equals(own)
                    && (provider.getDriver() == Driver.OPENSHIFTPODS
                            || name.substring(0, match.start()).matches(prefix))) {
                names.computeIfAbsent(match.group(1), installation -> new ArrayList<>())
                        .add(name);
            }
        }
        Finding.Level level = own == null && names.size() == 1 ? Finding.Level.UNCHECKED : Finding.Level.WARNING;
        return names.entrySet().stream()
                .map(found -> new Finding(
                        level,
                        "pool " + PoolNames.of(provider.getName(), pool.getName()),
                        message(found.getKey(), found.getValue(), own),
                        "if that installation's data is gone and its jobs have ended, run: "
                                + cure(provider, pool, found.getKey(), found.getValue())))
                .toList();
    }

    private static String message(String installation, List<String> names, @Nullable String own) {
        String list = names.stream().limit(NAMED).collect(Collectors.joining(", "))
                + (names.size() > NAMED ? " and " + (names.size() - NAMED) + " more" : "");
        return own == null
                ? "has nodes of installation %s, which no other installation counts or deletes: %s"
                        .formatted(installation, list)
                : "has nodes of another installation, %s, which this one, %s, neither counts nor deletes: %s"
                        .formatted(installation, own, list);
    }

    private static String cure(Provider provider, Pool pool, String installation, List<String> names) {
        String delete = provider.getContext() == null
                ? "kubectl delete"
                : "kubectl --context " + provider.getContext() + " delete";
        String selector = " -l " + LABEL + "=" + installation;
        return switch (provider.getDriver()) {
            case OPENSHIFTPODS -> delete + " pods,networkpolicies -n " + pool.getName() + selector;
            case KUBERNETES -> delete + " namespaces" + selector;
            case OPENSHIFT -> delete + " projects " + String.join(" ", names);
        };
    }
}
