package dev.podpool.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.runtime.ProcessSettings.LogFormat;
import dev.podpool.runtime.ProcessSettings.LogLevel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceSettingsTest {
    @Test
    void kafkaPropertiesComeFromAFileAndThenFromVariables(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("client.properties"), "security.protocol=SSL\r\nssl.key.password=hush\r\n");
        Kafka kafka = new ServiceSettings(Map.of(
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

    @Test
    void aRecordHasTheVariablesValuesAndItsOwnDefaults() {
        var process = new ServiceSettings(Map.of(
                        "PODPOOL_HTTP_PORT", " 81\r",
                        "PODPOOL_STATE_DIR", "/var/lib/a b",
                        "PODPOOL_HTTP_HOST", "",
                        "PODPOOL_LOG_FORMAT", "json"))
                .as(ProcessSettings.class);

        assertThat(process)
                .isEqualTo(new ProcessSettings(
                        Optional.empty(),
                        Optional.of(81),
                        Optional.of(Path.of("/var/lib/a b")),
                        Optional.empty(),
                        LogFormat.JSON,
                        LogLevel.INFO,
                        LogLevel.WARN));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PODPOOL_HTTP_PORT              | eighty | must be a number from 0 to 65535, not eighty
            PODPOOL_HTTP_PORT              | 70000  | must be a number from 0 to 65535, not 70000
            PODPOOL_LOG_FORMAT             | jsno   | must be text or json, not jsno
            PODPOOL_HTTP_PROT              | 80     | is not a setting; did you mean PODPOOL_HTTP_PORT?
            PODPOOL_LOGLEVEL               | DEBUG  | is not a setting; did you mean PODPOOL_LOG_LEVEL?
            PODPOOL_TOPICS_PREFIX          | ci.    | is not a setting; did you mean PODPOOL_TOPIC_PREFIX?
            PODPOOL_KAFKA_BOOTSTRAP_SERVER | k:9092 | is not a setting; did you mean PODPOOL_KAFKA_BOOTSTRAP_SERVERS?
            """)
    void aWrongOrMisspeltSettingIsNamed(String name, String value, String complaint) {
        var declared = new DeclaredSettings(new ServiceSettings(Map.of(name, value)));

        assertThatThrownBy(declared::check).hasMessage(name + " " + complaint);
    }

    @Test
    void whatKubernetesSetsForServicesIsNoSetting() {
        var settings = new ServiceSettings(Map.of(
                "PODPOOL_HTTP_PORT", "tcp://10.0.0.1:80",
                "PODPOOL_HTTP_PORT_80_TCP_ADDR", "10.0.0.1",
                "PODPOOL_HTTP_SERVICE_HOST", "10.0.0.1",
                "PODPOOL_SERVICE_PORT_HTTP", "8005",
                "PODPOOL_KAFKA_PORT", "tcp://10.0.0.2:9092",
                "PODPOOL_KAFKA_SERVICE_PORT", "9092",
                "PODPOOL_KAFKA_PORT_9092_TCP", "tcp://10.0.0.2:9092"));

        assertThat(DeclaredSettings.withoutServiceLinks(settings)).isEmpty();
        assertThat(settings.as(ProcessSettings.class).httpPort()).isEmpty();
        assertThat(settings.kafka().properties().keySet())
                .noneMatch(key -> key.contains("port") && !key.contains("reporters"));
    }

    @Test
    void theClientsVariablesAndAUsersOwnDoNotStopAStart() {
        var settings = new ServiceSettings(Map.of(
                "PODPOOL_URL", "http://podpool",
                "PODPOOL_TOKEN_FILE", "token",
                "PODPOOL_VERSION", "1",
                "PODPOOL_PORT", "8005",
                "PODPOOL_KAFKA_NUM_STANDBY_REPLICAS", "2"));

        assertThatCode(new DeclaredSettings(settings)::check).doesNotThrowAnyException();
    }
}
