package dev.podpool.system.front;

import static dev.podpool.system.front.IdentityProvider.claims;
import static dev.podpool.system.front.IdentityProvider.in;
import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.PlainJWT;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class AccessIT {
    static IdentityProvider login;
    static Doors doors;

    @BeforeAll
    static void start() throws Exception {
        login = new IdentityProvider();
        doors = new Doors(HttpApiIT.CONFIG, login.settings());
    }

    @AfterEach
    void clear() {
        doors.clear();
    }

    @AfterAll
    static void stop() {
        doors.close();
        login.close();
    }

    @Test
    void aTenantNeitherSeesNorChangesAnothersThings() throws Exception {
        JsonNode status = doors.blue.fulfilled("{'id': 'blue-job', 'labels': ['fedora'], 'credentials': true}");
        String request = "/v1/requests/blue-job";
        String node = "/v1/nodes/" + status.at("/nodes/0/id").asText();
        Http red = doors.red;

        Stream.of(
                        red.get(request),
                        red.get(request + "/explanation"),
                        red.post(request + "/renew", "{'leaseSeconds': 1}"),
                        red.post(request + "/priority", "{'priority': 900}"),
                        red.delete(request),
                        red.get("/v1/events?request=blue-job"),
                        red.get(node),
                        red.get(node + "/credential"),
                        red.post(node + "/hold", "{}"),
                        red.delete(node))
                .forEach(answer -> assertThat(answer.problem(404)).startsWith("there is no "));
        assertThat(red.post(
                                "/v1/requests",
                                "{'id': 'blue-job', 'labels': ['fedora'], 'credentials': true, 'requestor': 'blue'}")
                        .problem(409))
                .doesNotContain("fedora");
        for (String listing : List.of("requests", "nodes", "pools", "events", "usage")) {
            assertThat(doors.blue.get("/v1/" + listing).body()).as(listing).contains("blue");
            assertThat(red.get("/v1/" + listing).body()).as(listing).doesNotContain("blue");
        }
        assertThat(red.get("/v1/events?request=blue-job&since=2020-01-01T00:00:00Z")
                        .lines())
                .isEmpty();
        assertThat(firstOverview(doors.blue)).contains("blue-job");
        assertThat(firstOverview(red)).doesNotContain("blue");
        assertThat(doors.blue.get(request).json()).isEqualTo(status);
    }

    @Test
    void onlyAnAdminJumpsTheQueueOrSpeaksForATenant() {
        Http blue = doors.blue;
        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'priority': 199}")
                        .problem(403))
                .contains("200");
        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'tenant': 'red'}")
                        .problem(403))
                .contains("blue");
        blue.post("/v1/requests", "{'labels': ['fedora'], 'id': 'zuul:next'}").problem(403);
        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'id': 'own'}")
                        .text("/tenant"))
                .isEqualTo("blue");
        blue.post("/v1/requests/own/priority", "{'priority': 1}").problem(403);

        doors.admin.post("/v1/requests", "{'labels': ['fedora'], 'id': 'given', 'tenant': 'red', 'priority': 1}");
        assertThat(doors.red.get("/v1/requests/given").text("/priority")).isEqualTo("1");
    }

    @Test
    void aCredentialIsInNoListing() throws Exception {
        JsonNode node = doors.blue
                .fulfilled("{'id': 'secret', 'labels': ['fedora'], 'credentials': true}")
                .at("/nodes/0");
        String token = node.at("/credential/token").asText();
        assertThat(token).hasSizeGreaterThan(100);
        assertThat(doors.blue
                        .get("/v1/nodes/" + node.path("id").asText() + "/credential")
                        .json())
                .isEqualTo(node);

        for (String path : List.of("requests", "requests/secret/explanation", "nodes", "events")) {
            assertThat(doors.admin.get("/v1/" + path).body())
                    .as(path)
                    .contains("secret")
                    .doesNotContain(token, "credential\"");
        }
        assertThat(firstOverview(doors.admin)).doesNotContain(token);
        doors.blue.delete("/v1/requests/secret");
        assertThat(doors.blue.get("/v1/requests/secret").body()).doesNotContain(token);
    }

    @Test
    void aJwtNamesATenantOrAnAdmin() throws Exception {
        Http member = doors.admin.as(login.sign(claims()));
        Http boss = doors.admin.as(login.sign(claims().claim("groups", List.of("staff", "pool-admins"))));

        JsonNode own = member.post("/v1/requests", "{'labels': ['fedora']}").json();
        assertThat(own.path("tenant").asText()).isEqualTo("blue");
        assertThat(own.path("requestor").asText()).isEqualTo("runner-7");
        member.post("/v1/requests", "{'labels': ['fedora'], 'tenant': 'red'}").problem(403);
        boss.post("/v1/requests", "{'labels': ['fedora'], 'tenant': 'red', 'priority': 1}")
                .json();
    }

    @Test
    void anyOtherTokenIsRefused() throws Exception {
        try (var stranger = new IdentityProvider()) {
            assertThat(List.of(
                            "not-a-token-of-this-pool",
                            new PlainJWT(claims().build()).serialize(),
                            stranger.sign(claims()),
                            login.sign(claims().issuer("https://elsewhere.example")),
                            login.sign(claims().audience("another-app")),
                            login.sign(claims().expirationTime(in(-5))),
                            login.sign(claims().expirationTime(null)),
                            login.sign(claims().notBeforeTime(in(300))),
                            login.sign(claims().subject(null)),
                            login.sign(claims().claim("tenant", null).claim("groups", List.of("staff")))))
                    .allSatisfy(token -> doors.admin.as(token).get("/v1/nodes").problem(401));
        }
    }

    @Test
    void aStreamEndsWithItsToken() throws Exception {
        Http brief = doors.admin.as(login.sign(claims().expirationTime(in(6))));

        assertThat(get(Http.send(brief.request("/v1/overview"))).body()).contains("runner-7");
    }

    @Test
    void oneTenantsStreamsLeaveRoomForOthers() throws Exception {
        Http greedy = doors.admin.as(login.sign(claims().claim("tenant", "greedy")));
        List<InputStream> open = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            open.add(overview(greedy).body());
        }

        Http.Answer refused = greedy.get("/v1/events");
        assertThat(refused.problem(429)).contains("16 of yours");
        assertThat(refused.headers().firstValue("Retry-After")).isPresent();
        assertThat(doors.red.get("/v1/events").status()).isEqualTo(200);

        for (InputStream stream : open) {
            stream.close();
        }
        eventually().until(() -> greedy.get("/v1/events").status() == 200);
    }

    private static HttpResponse<InputStream> overview(Http http) throws Exception {
        return Http.CLIENT.send(http.request("/v1/overview").build(), BodyHandlers.ofInputStream());
    }

    private static String firstOverview(Http http) throws Exception {
        try (var lines = Http.CLIENT
                .send(http.request("/v1/overview").build(), BodyHandlers.ofLines())
                .body()) {
            return lines.filter(line -> line.startsWith("data:")).findFirst().orElseThrow();
        }
    }
}
