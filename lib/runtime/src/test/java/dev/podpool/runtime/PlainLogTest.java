package dev.podpool.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.joran.JoranConfigurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.classic.util.LogbackMDCAdapter;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.joran.spi.JoranException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainLogTest {
    private static final String TEXT = "a\u001b[2Jb\u009bc\u2028d\u202ee\nFORGED";

    @ParameterizedTest
    @ValueSource(strings = {"text", "json"})
    void usersTextNeitherStartsALineNorSteersATerminal(String format) throws JoranException {
        var context = new LoggerContext();
        context.setMDCAdapter(new LogbackMDCAdapter());
        context.putProperty("PODPOOL_LOG_FORMAT", format);
        var configurator = new JoranConfigurator();
        configurator.setContext(context);
        configurator.doConfigure(PlainLog.class.getResource("logback.xml"));
        var root = context.getLogger("ROOT");
        var appender = (OutputStreamAppender<ILoggingEvent>) root.getAppender(format);

        var event = new LoggingEvent(
                "", root, Level.WARN, "Refused {}", new IllegalStateException(TEXT), new Object[] {TEXT});

        assertThat(new String(appender.getEncoder().encode(event), UTF_8))
                .contains("Refused a", "IllegalStateException")
                .doesNotContain("\u001b", "\u009b", "\u2028", "\u202e", "\nFORGED");
    }
}
