package dev.podpool.formats;

/** Events, listings and messages all name a pool as {@code provider/pool}. */
public final class PoolNames {
    private PoolNames() {}

    public static String of(String provider, String pool) {
        return provider + "/" + pool;
    }
}
