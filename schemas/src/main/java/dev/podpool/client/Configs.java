package dev.podpool.client;

import dev.podpool.events.Config;
import dev.podpool.events.Pool;
import dev.podpool.events.Template;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a config holds, over all of its providers. */
public final class Configs {
    private Configs() {}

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
