package dev.podpool.runtime;

/** A running part of podpool. */
public interface Service extends AutoCloseable {
    /** Whether it has caught up and does its job. */
    boolean ready();

    /** False if only a restart can help. An outage of Kafka or of a cluster does not count. */
    boolean healthy();

    @Override
    void close();
}
