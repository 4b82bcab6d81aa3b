package dev.podpool.runtime;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets each of Kafka's network loggers warn once in 10 s, since in an outage every client would warn many times a second.
 * It also drops a warning that Kafka's broker gives at each clean stop.
 */
public final class RepeatFilter extends Filter<ILoggingEvent> {
    private static final long PAUSE_MILLIS = 10_000;

    private final Map<String, Long> lastWarned = new ConcurrentHashMap<>(Map.of(
            "org.apache.kafka.clients.NetworkClient", 0L, "org.apache.kafka.clients.producer.internals.Sender", 0L));

    @Override
    public FilterReply decide(ILoggingEvent event) {
        Long last = lastWarned.get(event.getLoggerName());
        if (last == null || !event.getLevel().equals(Level.WARN)) {
            return FilterReply.NEUTRAL;
        }
        if (String.valueOf(event.getMessage()).contains("NetworkClient that has already been closed")) {
            return FilterReply.DENY;
        }
        long now = event.getTimeStamp();
        return Math.abs(now - last) >= PAUSE_MILLIS && lastWarned.replace(event.getLoggerName(), last, now)
                ? FilterReply.NEUTRAL
                : FilterReply.DENY;
    }
}
