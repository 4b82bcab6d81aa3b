package dev.podpool.request.metrics;

import dev.podpool.api.EnumNames;
import dev.podpool.client.Configs;
import dev.podpool.door.View;
import dev.podpool.events.Blocker;
import dev.podpool.events.Config;
import dev.podpool.events.Node;
import dev.podpool.events.Tenant;
import dev.podpool.formats.PlainText;
import io.micrometer.core.instrument.Tags;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The values of metric labels. Each comes from the config or from a short list, whatever requesters send. */
final class MetricLabels {
    static final String OTHER = "other";
    static final int UNLISTED_TENANTS = 50;

    private final View view;
    private final Set<String> unlistedTenants = new HashSet<>();
    private Set<String> listedTenants = Set.of();
    private Set<String> offeredLabels = Set.of();
    private long configVersion;

    MetricLabels(View view) {
        this.view = view;
    }

    /** Tenants that the config does not list keep their names, up to a point. */
    synchronized String tenant(String name) {
        readConfig();
        if (unlistedTenants.size() < UNLISTED_TENANTS && !listedTenants.contains(name)) {
            unlistedTenants.add(name);
        }
        return listedTenants.contains(name) || unlistedTenants.contains(name) ? PlainText.of(name) : OTHER;
    }

    synchronized String label(String name) {
        readConfig();
        return offeredLabels.contains(name) ? name : OTHER;
    }

    Tags place(Node node) {
        return Tags.of(
                "provider", node.getSite().getProvider(),
                "pool", node.getSite().getPool(),
                "label", label(node.getLabel()));
    }

    static Tags blocker(@Nullable Blocker blocker) {
        return blocker == null
                ? Tags.of("limit", "no-config", "scope", "none")
                : Tags.of("limit", blocker.getLimit(), "scope", EnumNames.of(blocker.getScope()));
    }

    private void readConfig() {
        view.config().filter(inForce -> inForce.getVersion() != configVersion).ifPresent(inForce -> {
            configVersion = inForce.getVersion();
            Config config = inForce.getConfig();
            listedTenants = config.getTenants().stream().map(Tenant::getName).collect(Collectors.toSet());
            offeredLabels = Configs.labels(config);
        });
    }
}
