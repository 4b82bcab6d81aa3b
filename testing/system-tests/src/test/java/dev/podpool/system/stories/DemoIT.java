package dev.podpool.system.stories;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.testbed.Programs;
import java.util.List;
import org.junit.jupiter.api.Test;

class DemoIT {
    @Test
    void theDemoTellsItsWholeStory() {

        String output = Programs.run(List.of(Programs.home().resolve("podpool").toString(), "demo"));

        assertThat(output)
                .containsSubsequence(
                        "job-1 has pod",
                        "job-3 is waiting for max-pods of provider demo: 2 of 2 in use",
                        "hello from builder-",
                        "/work is persistent volume",
                        "job-3 has pod",
                        "never had more than 2 pods",
                        "Removed everything");
    }
}
