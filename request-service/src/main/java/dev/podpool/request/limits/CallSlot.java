package dev.podpool.request.limits;

/** What a call occupies while it lasts. All tenants together leave a part of each kind to admins. */
public enum CallSlot {
    /** Any call until its answer begins, with one more for each 16 KiB of its headers and body. */
    CALL("calls are under way", 4_000, 8_000, 12_000),
    /** A command until the allocator has answered, even if its client has left. */
    COMMAND("commands are under way", 3_000, 6_000, 12_000),
    /** A call that waits for a request. There are fewer than calls, so that a release always finds room. */
    LONG_POLL("calls wait for requests", 3_000, 6_000, 11_000),
    /** A listing or a report, until the client has read it. */
    LISTING("listings are under way", 64, 256, 1_024),
    /** A call that reaches into a node. Each holds a thread and a connection to the cluster. */
    NODE_ENTRY("calls into nodes are open", 1_000, 1_500, 2_000),
    /** Events or an overview. Each holds a Kafka consumer or a timer. */
    STREAM("streams are open", 16, 96, 128);

    final String what;
    final int perTenant;
    final int allTenants;
    final int all;

    CallSlot(String what, int perTenant, int allTenants, int all) {
        this.what = what;
        this.perTenant = perTenant;
        this.allTenants = allTenants;
        this.all = all;
    }
}
