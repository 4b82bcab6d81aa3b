package dev.podpool.runtime;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Lets each of Kafka's network loggers warn once in 10 s, since in an outage every client would warn many times a second.
 * It also drops what Kafka says in a clean start or stop, of steps that it repeats by itself a moment later.
 */
public final class RepeatFilter extends Filter<ILoggingEvent> {
    private static final long PAUSE_MILLIS = 10_000;

    private static final Pattern HARMLESS = Pattern.compile(
            "NetworkClient that has already been closed|apiKey=CONTROLLER_REGISTRATION|Error: CONCURRENT_TRANSACTIONS");

    private final Map<String, Long> lastWarned = new ConcurrentHashMap<>(Map.of(
            "org.apache.kafka.clients.NetworkClient", 0L, "org.apache.kafka.clients.producer.internals.Sender", 0L));

    @Override
    public FilterReply decide(ILoggingEvent event) {
        if (!event.getLoggerName().startsWith("dev.podpool")
                && event.getLevel().isGreaterOrEqual(Level.WARN)
                && HARMLESS.matcher(event.getFormattedMessage()).find()) {
            return FilterReply.DENY;
        }
        Long last = lastWarned.get(event.getLoggerName());
        if (last == null || !event.getLevel().equals(Level.WARN)) {
            return FilterReply.NEUTRAL;
        }
        long now = event.getTimeStamp();
        return Math.abs(now - last) >= PAUSE_MILLIS && lastWarned.replace(event.getLoggerName(), last, now)
                ? FilterReply.NEUTRAL
                : FilterReply.DENY;
    }
}
