package dev.podpool.config;

import dev.podpool.config.yaml.Remark;
import dev.podpool.events.Config;
import java.util.List;
import java.util.Optional;

/**
 * A valid config.
 *
 * @param config what is published
 * @param webapp what {@code standalone} reads at start
 * @param notes what was skipped, or may not do what its author expects
 */
public record LoadedConfig(Config config, Webapp webapp, List<Remark> notes) {
    /** Where HTTP is served, as far as the file says. */
    public record Webapp(Optional<Integer> port, Optional<String> listenAddress) {}
}
