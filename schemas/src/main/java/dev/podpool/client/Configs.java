package dev.podpool.client;

import dev.podpool.events.Config;
import dev.podpool.events.Pool;
import dev.podpool.events.Template;
import dev.podpool.events.Tenant;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a config holds, over all of its providers. */
public final class Configs {
    /** The name of the tenant whose settings each unlisted tenant gets, each for itself. */
    public static final String OTHER_TENANTS = "*";
    /** A use of an environment variable, in a config file or in the env values of a compiled pod spec. */
    public static final Pattern VARIABLE = Pattern.compile("%\\((NODEPOOL_\\w*)\\)");

    private Configs() {}

    /** The settings that apply to a tenant, listed or not. */
    public static Tenant tenant(Config config, String name) {
        return Stream.of(name, OTHER_TENANTS)
                .flatMap(wanted -> config.getTenants().stream()
                        .filter(tenant -> tenant.getName().equals(wanted)))
                .findFirst()
                .orElseGet(() -> Tenant.newBuilder().setName(name).build());
    }

    /** The longest lease that a tenant's members get, in seconds. 0 means unlimited. */
    public static int maxLeaseSeconds(Config config, String tenant) {
        return Objects.requireNonNullElse(tenant(config, tenant).getMaxLeaseSeconds(), config.getMaxLeaseSeconds());
    }

    public static Stream<Pool> pools(Config config) {
        return config.getProviders().stream().flatMap(provider -> provider.getPools().stream());
    }

    public static Stream<Template> templates(Config config) {
        return pools(config).flatMap(pool -> pool.getTemplates().stream());
    }

    /** Whether a door is switched on. A door asks for a credential with every node. */
    public static boolean hasDoor(Config config) {
        return config.getZookeeper() != null || !config.getDoors().isEmpty();
    }

    /** The labels that some pool offers. */
    public static SortedSet<String> labels(Config config) {
        return templates(config).map(Template::getLabel).collect(Collectors.toCollection(TreeSet::new));
    }
}
