package dev.podpool.runtime;

import dev.podpool.events.ConfigInForce;

/** A part of the reconciler's process that acts on the config in force. */
public interface ConfigListener extends Service {
    /** Takes the config in force, and then each new one. It must return at once, and not throw. */
    default void onConfig(ConfigInForce config) {}

    @Override
    default boolean ready() {
        return true;
    }

    @Override
    default boolean healthy() {
        return true;
    }
}
