package dev.podpool.kafka;

import java.time.Duration;
import java.util.Locale;

/** Every topic, with what it holds and how it is kept. */
public enum Topic {
    /** In: the commands of {@code commands.avdl}, by request or node id. */
    REQUESTS(Kind.INPUT, Duration.ofDays(7)),
    /** In: {@code ConfigChanged}. */
    CONFIG_CHANGES(Kind.INPUT, Duration.ofDays(7)),
    /** In: {@code NodeStatus} by node id. */
    NODE_STATUS(Kind.INPUT, Duration.ofDays(7)),
    /** In: {@code Tick}. */
    CLOCK(Kind.INPUT, Duration.ofHours(1)),
    /** Out: {@code ConfigInForce}, under one key. */
    CONFIG(1),
    /** Out: {@code Node} by node id. Launchers share its partitions. */
    NODES(4),
    /** Out: {@code RequestStatus} by request id. */
    REQUEST_STATUS(1),
    /** Out: {@code Capacity} by scope and name. */
    CAPACITY(1),
    /** Out: {@code KubeletSettingsWanted} by the name of a host in the reclass model. */
    KUBELET_SETTINGS(1),
    /** Out: {@code ConfigExamined}, under one key. */
    FINDINGS(1),
    /** Every release's schemas as JSON, by fingerprint. See {@link WriterSchemas}. */
    SCHEMAS(1),
    /** Out: {@code Reply} by reply key. */
    REPLIES(Kind.LOG, Duration.ofHours(1)),
    /** Out: each {@code RequestStatus}, {@code Node} and {@code ConfigActivated}, in order, without pod specs or credentials. */
    HISTORY(Kind.LOG, Duration.ofDays(35)),
    /** Out: {@code UsageSummed} by day and metadata key. */
    USAGE(Kind.LOG, Duration.ofDays(400)),
    /** Out: {@code InputRejected}. */
    REJECTED(Kind.LOG, Duration.ofDays(7));

    /** The largest record on any topic. Only a config comes near it. */
    public static final int MAX_RECORD_BYTES = 16 << 20;

    enum Kind {
        /** Read by the allocator: one partition, stamped with the broker's time. */
        INPUT,
        /** The latest record of each key, until a tombstone. */
        STATE,
        LOG
    }

    final Kind kind;
    final int partitions;
    final long retentionMillis;

    Topic(Kind kind, Duration retention) {
        this.kind = kind;
        this.partitions = 1;
        this.retentionMillis = retention.toMillis();
    }

    Topic(int compactedPartitions) {
        this.kind = Kind.STATE;
        this.partitions = compactedPartitions;
        this.retentionMillis = -1;
    }

    /** How long a record is kept, unless the topic is compacted. */
    public Duration retention() {
        return Duration.ofMillis(retentionMillis);
    }

    public int partitions() {
        return partitions;
    }

    /** The name without the installation's prefix. */
    public String suffix() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
