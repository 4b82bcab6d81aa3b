package dev.podpool.request.http;

import static dev.podpool.request.http.IdentityProvider.claims;
import static dev.podpool.request.http.IdentityProvider.in;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.PlainJWT;
import dev.podpool.door.DoorKey;
import dev.podpool.events.NodesRequested;
import dev.podpool.request.access.Secrets;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AccessTest extends WithApi {
    @Test
    void aTenantNeitherSeesNorChangesAnothersThings() throws Exception {
        JsonNode status = blue.fulfilled("{'id': 'blue-job', 'labels': ['fedora'], 'credentials': true}");
        String request = "/v1/requests/blue-job";
        String node = "/v1/nodes/" + status.at("/nodes/0/id").asText();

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
        eventually().until(() -> blue.get("/v1/usage").body().contains("blue"));
        red.get("/v1/usage?tenant=blue").problem(403);
        for (String listing :
                List.of("requests", "nodes", "pools", "events", "usage", "usage?by=tenant,pool&format=csv")) {
            assertThat(blue.get("/v1/" + listing).body()).as(listing).contains("blue");
            assertThat(red.get("/v1/" + listing).body()).as(listing).doesNotContain("blue");
        }
        assertThat(red.get("/v1/events?request=blue-job&since=2020-01-01T00:00:00Z")
                        .lines())
                .isEmpty();
        assertThat(firstOverview(blue)).contains("blue-job");
        assertThat(firstOverview(red)).doesNotContain("blue");
        assertThat(blue.get(request).json()).isEqualTo(status);
    }

    @Test
    void onlyAnAdminJumpsTheQueueOrSpeaksForATenant() {

        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'priority': 199}")
                        .problem(403))
                .contains("200");
        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'tenant': 'red'}")
                        .problem(403))
                .contains("blue");

        assertThat(blue.post("/v1/requests", "{'labels': ['fedora'], 'id': 'own'}")
                        .text("/tenant"))
                .isEqualTo("blue");
        blue.post("/v1/requests/own/priority", "{'priority': 1}").problem(403);

        admin.post("/v1/requests", "{'labels': ['fedora'], 'id': 'given', 'tenant': 'red', 'priority': 1}");
        assertThat(red.get("/v1/requests/given").text("/priority")).isEqualTo("1");
    }

    @Test
    void aCredentialIsInNoListing() throws Exception {
        JsonNode node = blue.fulfilled("{'id': 'secret', 'labels': ['fedora'], 'credentials': true}")
                .at("/nodes/0");
        String token = node.at("/credential/token").asText();
        assertThat(token).isEqualTo(AllocatorInMemory.tokenOf(node.path("id").asText()));
        assertThat(blue.get("/v1/nodes/" + node.path("id").asText() + "/credential")
                        .json())
                .isEqualTo(node);

        for (String path : List.of("requests", "requests/secret/explanation", "nodes", "events")) {
            assertThat(admin.get("/v1/" + path).body())
                    .as(path)
                    .contains("secret")
                    .doesNotContain(token, "credential\"");
        }
        assertThat(firstOverview(admin)).doesNotContain(token);
        blue.delete("/v1/requests/secret");
        assertThat(blue.get("/v1/requests/secret").body()).doesNotContain(token);
    }

    @Test
    void aJwtNamesATenantOrAnAdmin() throws Exception {
        Http member = admin.as(login.sign(claims()));
        Http boss = admin.as(login.sign(claims().claim("groups", List.of("staff", "pool-admins"))));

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
                    .allSatisfy(token -> admin.as(token).get("/v1/nodes").problem(401));
        }
    }

    @Test
    void aStreamEndsWithItsToken() throws Exception {
        Http brief = admin.as(login.sign(claims().expirationTime(in(3))));

        assertThat(Http.call(brief.request("/v1/overview")).body()).contains("runner-7");
    }

    @Test
    void oneTenantsStreamsLeaveRoomForOthers() throws Exception {
        Http greedy = admin.as(login.sign(claims().claim("tenant", "greedy")));
        List<InputStream> open = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            open.add(overview(greedy).body());
        }

        Http.Answer refused = greedy.get("/v1/events");
        assertThat(refused.problem(429)).contains("16 of yours");
        assertThat(refused.headers().firstValue("Retry-After")).isPresent();
        assertThat(red.get("/v1/events").status()).isEqualTo(200);

        for (InputStream stream : open) {
            stream.close();
        }
        eventually().until(() -> greedy.get("/v1/events").status() == 200);
    }

    @Test
    void callersWithJwtsShareATenantButNotItsNodes() throws Exception {
        Http asker = admin.as(login.sign(claims()));
        Http colleague = admin.as(login.sign(claims().subject("runner-8")));
        String body = "{'id': 'private', 'labels': ['fedora'], 'credentials': true, 'requestor': 'runner-7'}";
        String node = asker.fulfilled(body).at("/nodes/0/id").asText();
        String token = AllocatorInMemory.tokenOf(node);

        for (Http other : List.of(colleague, blue)) {
            assertThat(other.fulfilled(body).toString()).doesNotContain(token);
            assertThat(other.get("/v1/requests/private").json().toString()).doesNotContain(token);
            assertThat(other.get("/v1/nodes/" + node + "/credential").problem(403))
                    .contains("whoever asked for it");
        }
        assertThat(asker.get("/v1/requests/private").body()).contains(token);
        assertThat(admin.get("/v1/nodes/" + node + "/credential").body()).contains(token);

        String shared = blue.fulfilled("{'labels': ['fedora'], 'credentials': true, 'requestor': 'runner-7'}")
                .at("/nodes/0/id")
                .asText();
        asker.get("/v1/nodes/" + shared + "/credential").problem(403);
    }

    @Test
    void aDoorsNodeIsEnteredByThatDoorAndAdminsOnly() throws Exception {
        var key = new DoorKey(new Secrets(secrets).sealingKey(), "ci");
        link.send(NodesRequested.newBuilder()
                        .setId("ci:job-7:1")
                        .setTenant("blue")
                        .setLabels(List.of("fedora"))
                        .setCredentialKey(key.publicKey())
                        .build())
                .join();
        String node = blue.get("/v1/requests/job-7?wait=60").text("/nodes/0/id");

        assertThat(blue.get("/v1/requests/job-7").json().toString()).doesNotContain("token");
        blue.get("/v1/nodes/" + node + "/credential").problem(403);
        admin.as(login.sign(claims())).get("/v1/nodes/" + node + "/credential").problem(403);
        assertThat(admin.get("/v1/nodes/" + node + "/credential").text("/credential/token"))
                .isEqualTo(AllocatorInMemory.tokenOf(node));
        blue.post("/v1/requests", "{'labels': ['fedora'], 'id': 'ci:next'}").problem(403);

        assertThat(blue.get("/v1/events?request=job-7")
                        .lines()
                        .get(0)
                        .path("by")
                        .asText())
                .isEqualTo("ci");
        assertThat(blue.get("/v1/requests/job-7/explanation").text("/request/id"))
                .isEqualTo("ci:job-7:1");
        assertThat(blue.post("/v1/requests/job-7/renew", "{}").text("/id")).isEqualTo("ci:job-7:1");
        assertThat(blue.delete("/v1/requests/job-7").text("/state")).isEqualTo("released");
    }

    @Test
    void jwtsWorkAsRealProvidersIssueThem() throws Exception {
        List<String> groups = IntStream.range(0, 600)
                .mapToObj(i -> "a-group-with-a-long-name-" + i)
                .toList();
        admin.as(login.sign(claims().claim("groups", groups))).get("/v1/pools").json();
        admin.as(login.sign(claims().notBeforeTime(in(30)))).get("/v1/pools").json();
        for (int i = 0; i < 3; i++) {
            login.rotateKey();
            admin.as(login.sign(claims())).get("/v1/pools").json();
        }

        assertThat(admin.as(login.sign(claims().expirationTime(in(-5))))
                        .get("/v1/pools")
                        .problem(401))
                .endsWith("it has expired");
        assertThat(admin.as("x".repeat(70_000)).get("/v1/pools").problem(431)).contains("with the token");
        assertThat(admin.get("/v1/pools?" + "x".repeat(9_000)).problem(414)).contains("URL");
    }

    @Test
    void theTokensFileIsFollowedAndARemovedTokenLosesItsStreams() throws Exception {
        Http added = admin.as("token-that-comes-later");
        writeTokens(TOKENS + added.token() + " tenant bleu name=nightly\n");
        eventually().until(() -> added.get("/v1/pools").status() == 200);
        eventually().untilAsserted(() -> assertThat(tokens.notices())
                .singleElement()
                .asString()
                .contains("tenant bleu", "nearest name is blue"));
        added.fulfilled("{'id': 'named', 'labels': ['fedora']}");
        assertThat(added.get("/v1/events?request=named")
                        .lines()
                        .get(0)
                        .path("by")
                        .asText())
                .isEqualTo("nightly");

        try (InputStream events = Http.CLIENT
                .send(added.request("/v1/events?follow=true").build(), BodyHandlers.ofInputStream())
                .body()) {
            writeTokens(TOKENS);
            events.readAllBytes();
        }
        added.get("/v1/pools").problem(401);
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
