package dev.podpool.runtime;

/** The source of {@code /metrics}. A service has its own if it must bring gauges up to date first. */
@FunctionalInterface
public interface MetricsText {
    String scrape();
}
