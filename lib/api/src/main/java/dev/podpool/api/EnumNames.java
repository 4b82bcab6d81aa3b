package dev.podpool.api;

import java.util.Locale;

/** How the API spells the symbols of the events. */
public final class EnumNames {
    private EnumNames() {}

    /** {@code IN_USE} becomes {@code in-use}. */
    public static String of(Enum<?> symbol) {
        return symbol.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
