package dev.podpool.config;

import dev.podpool.events.Config;

/** Reads top-level keys that this module does not know. Implementations are listed in {@code META-INF/services}. */
public interface ConfigSections {
    /** Adds to a config whose providers, labels and tenants have been read. */
    void read(Fragments top, Config config);
}
