package dev.podpool.operator.parts;

import dev.podpool.runtime.Settings;
import java.util.Optional;

/** The images that are set on the operator, because {@code imagePrefix} does not cover them. */
public record OperatorImages(Optional<String> podpool, String zookeeper, String mariadb) {
    static final String PODPOOL_SETTING = "PODPOOL_OPERATOR_PODPOOL_IMAGE";

    public static OperatorImages of(Settings settings) {
        return new OperatorImages(
                settings.get(PODPOOL_SETTING),
                settings.get("PODPOOL_OPERATOR_ZOOKEEPER_IMAGE").orElse("docker.io/library/zookeeper:3.8.4"),
                settings.get("PODPOOL_OPERATOR_MARIADB_IMAGE").orElse("docker.io/library/mariadb:11.4"));
    }
}
