package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.PlainJWT;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Programs;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Two request services on one Kafka. The tests that disturb them come last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReplicasIT {
    static Replicas replicas;
    static Http one;
    static Http two;

    @BeforeAll
    static void start() {
        replicas = new Replicas();
        one = replicas.add(Map.of());
        two = replicas.add(Map.of());
        replicas.configure(1);
    }

    @AfterAll
    static void stop() {
        replicas.close();
    }

    @Test
    @Order(1)
    void eachReadsWhatTheOtherAcceptedAndOnlyOneReportsIt() {
        for (int i = 0; i < 30; i++) {
            Http writer = i % 2 == 0 ? one : two;
            Http reader = i % 2 == 0 ? two : one;
            writer.post("/v1/requests", "{'labels': ['fedora'], 'id': 'r" + i + "'}")
                    .json();
            assertThat(reader.get("/v1/requests/r" + i).text("/id")).isEqualTo("r" + i);
            writer.delete("/v1/requests/r" + i);
            assertThat(writer.get("/v1/requests/r" + i).text("/state")).isEqualTo("cancelled");
        }

        eventually().untilAsserted(() -> assertThat(Stream.of(one, two)
                        .flatMap(replica -> replica.get("/metrics").body().lines())
                        .filter(line -> line.matches("podpool_(capacity_limit|request_outcomes_total).*")))
                .containsExactlyInAnyOrder(
                        "podpool_capacity_limit{name=\"east\",resource=\"pods\",scope=\"provider\"} 1.0",
                        "podpool_request_outcomes_total{outcome=\"cancelled\",tenant=\"default\"} 30.0"));
    }

    @Test
    @Order(2)
    void withNoIdentityProviderNoJwtIsAccepted() {
        one.as(new PlainJWT(IdentityProvider.claims().build()).serialize())
                .get("/v1/nodes")
                .problem(401);
    }

    @Test
    @Order(3)
    void httpsIsASetting(@TempDir Path folder) {
        String certificate = folder.resolve("tls.crt").toString();
        String key = folder.resolve("tls.key").toString();
        Programs.run(Programs.withTools(
                List.of("kubernetes"),
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=podpool",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                key,
                "-out",
                certificate));

        Http secure = replicas.add(Map.of("PODPOOL_TLS_CERT", certificate, "PODPOOL_TLS_KEY", key));

        assertThat(secure.url()).hasScheme("https");
        assertThat(secure.cli().run("pools").err()).contains("no answer from https://", "certif");
        var trusting = new HashMap<>(secure.cli().environment());
        trusting.put("PODPOOL_CA_FILE", certificate);
        assertThat(new Cli(trusting).run("pools").text()).contains("east/ci");
    }

    @Test
    @Order(4)
    void withoutKafkaARequestGets503AndItsIdIsSafeToSendAgain() {
        var id = new StringBuilder();
        replicas.withoutKafka(() -> {
            var listing = Http.send(one.request("/v1/nodes"));
            Http.Answer answer = one.post("/v1/requests", "{'labels': ['fedora'], 'tenant': 'patient'}");
            assertThat(answer.problem(503)).contains("send it again");
            id.append(Http.parse(answer.body()).path("id").asText());
            get(listing).problem(503);
            assertThat(one.get("/health").status()).isEqualTo(200);
        });

        String again = "{'labels': ['fedora'], 'tenant': 'patient', 'id': '" + id + "'}";
        eventually().until(() -> two.post("/v1/requests", again).status() == 200);
        assertThat(one.get("/v1/requests").json().findValuesAsText("tenant")).containsOnlyOnce("patient");
    }
}
