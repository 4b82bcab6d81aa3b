package dev.podpool.zuul;

import org.jspecify.annotations.Nullable;

/**
 * A kazoo lock as last seen: a directory with one child per contender, of whom the earliest holds it. The bridge
 * contends only by making the directory anew, so where it is a contender, it is the holder.
 *
 * @param exists whether the directory exists
 * @param ours the name of the bridge's contender
 * @param others whether anyone else contends
 */
record KazooLock(boolean exists, @Nullable String ours, boolean others) {
    boolean held() {
        return ours != null;
    }

    boolean heldByOthers() {
        return others && !held();
    }
}
