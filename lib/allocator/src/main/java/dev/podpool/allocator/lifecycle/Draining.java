package dev.podpool.allocator.lifecycle;

import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Provider;
import java.util.List;
import java.util.TreeSet;

/** A drained provider is paused whatever its config says. The list of them is kept with the config in force. */
public final class Draining {
    private Draining() {}

    public static boolean hasProvider(Config config, String name) {
        return config.getProviders().stream()
                .anyMatch(provider -> provider.getName().equals(name));
    }

    /** Returns the same record if the provider already is as wanted. */
    public static ConfigInForce with(ConfigInForce inForce, String provider, boolean drained) {
        var names = new TreeSet<>(inForce.getDrained());
        return (drained ? names.add(provider) : names.remove(provider))
                ? ConfigInForce.newBuilder(inForce)
                        .setDrained(List.copyOf(names))
                        .build()
                : inForce;
    }

    /** The config as the rules are to see it. */
    public static ConfigInForce paused(ConfigInForce inForce) {
        if (inForce.getDrained().isEmpty()) {
            return inForce;
        }
        ConfigInForce copy = ConfigInForce.newBuilder(inForce).build();
        for (Provider provider : copy.getConfig().getProviders()) {
            if (inForce.getDrained().contains(provider.getName())) {
                provider.setMaxConcurrency(0);
            }
        }
        return copy;
    }
}
