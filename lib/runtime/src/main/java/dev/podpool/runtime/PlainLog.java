package dev.podpool.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.pattern.ThrowableProxyConverter;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.pattern.CompositeConverter;
import dev.podpool.formats.PlainText;
import java.util.stream.Collectors;

/** The parts of {@code logback.xml} that keep users' text from forging a line or steering a terminal. */
public final class PlainLog {
    private PlainLog() {}

    /** For {@code %plain(...)}. */
    public static final class MessageConverter extends CompositeConverter<ILoggingEvent> {
        @Override
        protected String transform(ILoggingEvent event, String text) {
            return PlainText.of(text);
        }
    }

    /** An exception's message may quote a user, so every line of a trace is indented. */
    public static final class TraceConverter extends ThrowableProxyConverter {
        @Override
        public String convert(ILoggingEvent event) {
            return super.convert(event)
                    .lines()
                    .map(line -> "  " + PlainText.of(line) + "\n")
                    .collect(Collectors.joining());
        }
    }

    public static final class EscapingJsonEncoder extends JsonEncoder {
        @Override
        public byte[] encode(ILoggingEvent event) {
            return PlainText.json(new String(super.encode(event), UTF_8)).getBytes(UTF_8);
        }
    }
}
