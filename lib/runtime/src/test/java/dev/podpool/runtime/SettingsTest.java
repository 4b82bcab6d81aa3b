package dev.podpool.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    @Test
    void kafkaPropertiesComeFromAFileAndThenFromVariables(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("client.properties"), "security.protocol=SSL\r\nssl.key.password=hush\r\n");
        Kafka kafka = new Settings(Map.of(
                        "PODPOOL_CLIENT_PROPERTIES", file.toString(),
                        "PODPOOL_KAFKA_SECURITY_PROTOCOL", "SASL_SSL",
                        "PODPOOL_TOPIC_PREFIX", "ci."))
                .kafka();

        assertThat(kafka.properties())
                .containsEntry("security.protocol", "SASL_SSL")
                .containsEntry("ssl.key.password", "hush");
        assertThat(kafka.name(Topic.REQUEST_STATUS)).isEqualTo("ci.request-status");
        assertThat(kafka.toString()).doesNotContain("hush");
    }
}
