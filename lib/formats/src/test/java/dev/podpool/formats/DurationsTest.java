package dev.podpool.formats;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            0,           PT0S,    PT0S
            90,          PT90S,
            1h30m,       PT90M,   PT90M
            7d,          P7D,
            1.5h,        ,        PT90M
            30s1m,       ,        PT90S
            250ms,       ,        PT0.25S
            '',          ,
            h,           ,
            -5,          ,
            1h30,        ,
            5 minutes,   ,
            99999999999, ,
            9999999999h, ,
            """)
    void eachFormTakesWhatIsClearInIt(String text, Duration typed, Duration go) {
        assertThat(Durations.parse(text)).isEqualTo(Optional.ofNullable(typed));
        assertThat(Durations.parseGo(text)).isEqualTo(Optional.ofNullable(go));
    }
}
