package dev.podpool.system.ship;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.events.Node;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The programs in {@code examples/producers}, run as they stand. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ProducersIT {
    private static final String JAVA = "java/src/main/java/Producer.java";

    @AutoClose
    private static final Installation PODPOOL = Installation.start("""
            providers:
              - name: main
                driver: openshiftpods
                context: $CONTEXT
                pools:
                  - name: $NAMESPACE
                    labels:
                      - {name: small, image: $IMAGE, image-pull: Never, cpu: 0.01}
            """);

    @ParameterizedTest
    @ValueSource(strings = {"curl.sh", "producer.py", JAVA})
    void getsAPodAndReleasesIt(String example) throws IOException {
        List<String> earlier = PODPOOL.nodes().stream().map(Node::getId).toList();

        String printed = run(example, "small");

        Node node = Installation.eventually()
                .until(
                        () -> PODPOOL.nodes().stream()
                                .filter(it -> !earlier.contains(it.getId()))
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
        RequestStatus status = PODPOOL.awaitState(node.getRequestId(), RequestState.RELEASED);
        assertThat(printed)
                .isEqualTo(
                        "small: pod %s in namespace %s",
                        status.getNodes().get(0).getPod(), PODPOOL.namespace());
    }

    @ParameterizedTest
    @ValueSource(strings = {"curl.sh", "producer.py", JAVA})
    void failsWithPodpoolsReason(String example) {
        assertThatThrownBy(() -> run(example, "enormous"))
                .isInstanceOf(Programs.Failed.class)
                .hasMessageFindingMatch("(?i)failed: .*enormous");
    }

    private static String run(String example, String label) throws IOException {
        var command = new ArrayList<>(Programs.withTools(
                List.of("producers"),
                "env",
                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS=" + PODPOOL.kafka().servers(),
                "PODPOOL_URL=" + PODPOOL.standalone().url(),
                "PODPOOL_TOKEN=" + PODPOOL.adminToken()));
        if (example.endsWith(".py")) {
            command.add("/usr/bin/python3");
        } else if (example.equals(JAVA)) {
            command.addAll(List.of(
                    System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1", "-cp", clientJars()));
        }
        command.add(
                Programs.home().resolve("examples/producers").resolve(example).toString());
        command.add(label);
        return Programs.run(command);
    }

    /** The schemas jar and its own dependencies, with nothing of a server. */
    private static String clientJars() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(
                        jar -> Path.of(jar)
                                .getFileName()
                                .toString()
                                .matches(
                                        "(schemas|avro|kafka-clients|slf4j-api|nimbus-jose-jwt|jackson-(core|databind|annotations))-\\d.*"))
                .collect(Collectors.joining(File.pathSeparator));
    }
}
