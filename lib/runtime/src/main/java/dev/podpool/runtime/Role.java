package dev.podpool.runtime;

/** The Micronaut environments, of which each switches on the beans of one service. {@code standalone} has several. */
public final class Role {
    public static final String REQUEST = "request";
    public static final String LAUNCHER = "launcher";
    public static final String RECONCILER = "reconciler";
    public static final String OPERATOR = "operator";

    private Role() {}
}
