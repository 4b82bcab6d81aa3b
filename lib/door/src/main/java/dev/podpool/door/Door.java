package dev.podpool.door;

import dev.podpool.config.Fragments;
import dev.podpool.events.Config;
import dev.podpool.kubernetes.Finding;
import java.util.List;
import java.util.Optional;

/**
 * Turns one kind of CI system's demand into ordinary requests. A door is listed in its jar's {@code
 * META-INF/services}, and runs in every replica of the request service.
 */
public interface Door {
    /**
     * A lower-case word. The door's request ids are {@code NAME:ALIAS} or {@code NAME:ALIAS:MORE}, where the alias is
     * what its CI system calls the request. Tenants cannot use such ids, and every command takes the alias.
     */
    String name();

    /**
     * Reads and checks the door's top-level keys, and returns the JSON that {@link Config#getDoors} is to hold under its name.
     * That is published, so it may have the paths of secrets and never their values.
     *
     * @param pools the rest of the config
     */
    default Optional<String> readConfig(Fragments top, Config pools) {
        return Optional.empty();
    }

    /** Starts the door. It follows the config in force, and does nothing while that has no section for it. */
    DoorService open(DoorContext context);

    /** The id under which the CI system shows a node. */
    default String nodeAlias(String nodeId) {
        return nodeId;
    }

    /** The door's part of {@code podpool doctor}. */
    default List<Finding> examine(Config config, NodeProbe probe) {
        return List.of();
    }
}
