package dev.podpool.operator.parts;

import java.util.Optional;

/** The images that are set on the operator, because {@code imagePrefix} does not cover them. */
public record OperatorImages(Optional<String> podpool, String zookeeper, String mariadb) {
    static final String PODPOOL_SETTING = "PODPOOL_OPERATOR_PODPOOL_IMAGE";
}
