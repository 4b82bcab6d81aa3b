package dev.podpool.testbed.ci;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.podpool.testbed.ci.StandInJobs.ListedRunner;
import dev.podpool.testbed.ci.StandInJobs.StandInJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.interfaces.RSAPublicKey;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * A GitHub Enterprise Server's runner scale set API, for the organization {@code acme}, its repository {@code shop} and
 * the enterprise {@code corp}. It answers as GitHub's client, actions/scaleset, expects, and notes each call that
 * differs from what that client sends as a {@linkplain #violations violation}. The calls under {@code /runner} are its
 * own, for the stand-in runner.
 */
public final class GitHubStandIn implements AutoCloseable {
    public static final String TOKEN = "ghp_StandInToken0123456789abcdefghijklmn";
    public static final String CLIENT_ID = "Iv1.standin";
    private static final String SETS = "/service/_apis/runtime/runnerscalesets";
    private static final String AGENTS = "/service/_apis/distributedtask/pools/0/agents";

    /** A fault. It returns true if it has dealt with the call, and false to let the stand-in answer. */
    public interface CallFault {
        boolean strikes(StandInCall call) throws IOException, InterruptedException;
    }

    private record OpenSession(String id, String token) {}

    public final StandInJobs jobs = new StandInJobs();
    public final List<String> violations = new CopyOnWriteArrayList<>();
    public final List<String> calls = new CopyOnWriteArrayList<>();
    public volatile CallFault fault = call -> false;
    public volatile Duration longPoll = Duration.ofSeconds(50);
    public volatile Duration adminTokenLife = Duration.ofHours(1);
    public volatile @Nullable RSAPublicKey appKey;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private final List<String> sets = new CopyOnWriteArrayList<>();
    private final Map<String, OpenSession> sessions = new ConcurrentHashMap<>();
    private final Map<String, Instant> adminTokens = new ConcurrentHashMap<>();

    public GitHubStandIn() {
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    public String url() {
        return "http://127.0.0.1:" + port();
    }

    public boolean hasSession(String label) {
        return sessions.containsKey(label);
    }

    /** As GitHub does some time after a listener has died. */
    public void endSessions() {
        sessions.clear();
    }

    public void expireTokens() {
        adminTokens.clear();
        sessions.replaceAll((label, session) -> new OpenSession(session.id(), "expired"));
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            var call = new StandInCall(exchange);
            calls.add(call.toString());
            if (fault.strikes(call)) {
                return;
            }
            if (call.is("\\w+ /runner/.*")) {
                runner(call);
            } else if (call.is("\\w+ /api/v3/.*")) {
                signIn(call);
            } else if (call.is("(?:GET|DELETE) /queue/(\\d+)(?:/\\d+)?")
                    || call.is("POST " + SETS + "/(\\d+)/acquirejobs")) {
                queue(call, label(call));
            } else if (adminTokens
                    .getOrDefault(call.header("Authorization"), Instant.EPOCH)
                    .isBefore(Instant.now())) {
                call.refuse(401, "UnauthorizedRequestException");
            } else {
                expect(
                        call,
                        call.parameter("api-version").equals("6.0-preview")
                                && call.header("Content-Type").equals("application/json"));
                service(call);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void expect(StandInCall call, boolean asTheOfficialClient) {
        if (!asTheOfficialClient) {
            violations.add(call.toString());
        }
    }

    private String label(StandInCall call) {
        return sets.get(Integer.parseInt(call.part(1)) - 1);
    }

    private void signIn(StandInCall call) throws IOException {
        String authorization = call.header("Authorization");
        if (call.is("POST /api/v3/app/installations/42/access_tokens")
                && isAppToken(authorization.replace("Bearer ", ""))) {
            expect(call, call.header("Content-Type").equals("application/vnd.github+json"));
            call.answer(201, Map.of("token", "ghs_installation"));
        } else if (call.is("POST /api/v3/actions/runner-registration") && authorization.startsWith("RemoteAuth for-")) {
            String scope = authorization.replaceFirst("RemoteAuth for-(orgs/|repos/)?", "");
            expect(
                    call,
                    call.json().path("url").asText().equals(url() + "/" + scope)
                            && call.json().path("runner_event").asText().equals("register"));
            Instant expiry = Instant.now().plus(adminTokenLife);
            String token = new PlainJWT(new JWTClaimsSet.Builder()
                            .jwtID(UUID.randomUUID().toString())
                            .expirationTime(Date.from(expiry))
                            .build())
                    .serialize();
            adminTokens.put("Bearer " + token, expiry);
            call.answer(200, Map.of("url", url() + "/service/", "token", token));
        } else if (!List.of("Bearer " + TOKEN, "Bearer ghs_installation").contains(authorization)) {
            call.answer(401, Map.of("message", "Bad credentials"));
        } else if (call.is(
                "POST /api/v3/(orgs/acme|repos/acme/shop|enterprises/corp)/actions/runners/registration-token")) {
            expect(call, call.header("Content-Type").equals("application/vnd.github.v3+json"));
            call.answer(201, Map.of("token", "for-" + call.part(1)));
        } else {
            call.answer(404, Map.of("message", "Not Found"));
        }
    }

    private boolean isAppToken(String token) {
        try {
            SignedJWT jwt = SignedJWT.parse(token);
            JWTClaimsSet claims = jwt.getJWTClaimsSet();
            Instant expiry = claims.getExpirationTime().toInstant();
            return appKey != null
                    && jwt.getHeader().getAlgorithm().equals(JWSAlgorithm.RS256)
                    && jwt.verify(new RSASSAVerifier(appKey))
                    && claims.getIssuer().equals(CLIENT_ID)
                    && claims.getIssueTime().toInstant().isBefore(Instant.now().minusSeconds(30))
                    && expiry.isAfter(Instant.now())
                    && expiry.isBefore(Instant.now().plusSeconds(600));
        } catch (ParseException | JOSEException e) {
            return false;
        }
    }

    private void service(StandInCall call) throws IOException {
        if (call.is("GET /service/_apis/runtime/runnergroups/")) {
            list(call, call.parameter("groupName").equals("default") ? Optional.of(7L) : Optional.empty());
        } else if (call.is("GET " + SETS)) {
            expect(call, call.parameter("runnerGroupId").equals("7"));
            list(call, Optional.of(sets.indexOf(call.parameter("name")) + 1L).filter(id -> id > 0));
        } else if (call.is("POST " + SETS)) {
            JsonNode set = call.json();
            String name = set.path("name").asText();
            expect(
                    call,
                    !sets.contains(name)
                            && set.path("runnerGroupId").intValue() == 7
                            && set.at("/labels/0/name").asText().equals(name)
                            && set.at("/labels/0/type").asText().equals("System")
                            && set.at("/RunnerSetting/disableUpdate").booleanValue());
            sets.add(name);
            call.answer(200, Map.of("id", sets.indexOf(name) + 1));
        } else if (call.is("(?:POST|PATCH|DELETE) " + SETS + "/(\\d+)/sessions(?:/(.+))?")) {
            session(call, label(call), call.part(2));
        } else if (call.is("POST " + SETS + "/(\\d+)/generatejitconfig")) {
            expect(
                    call,
                    call.json().path("name").asText().matches("[\\w.-]{1,64}")
                            && call.json().has("workFolder"));
            Optional<ListedRunner> runner =
                    jobs.register(call.json().path("name").asText(), label(call));
            if (runner.isEmpty()) {
                call.refuse(409, "AgentExistsException");
            } else {
                call.answer(
                        200,
                        Map.of(
                                "runner",
                                Map.of("id", runner.get().id()),
                                "encodedJITConfig",
                                runner.get().secret()));
            }
        } else if (call.is("GET " + AGENTS)) {
            list(
                    call,
                    jobs.runner(runner -> runner.name().equals(call.parameter("agentName")))
                            .map(ListedRunner::id));
        } else if (call.is("DELETE " + AGENTS + "/(\\d+)")) {
            Optional<ListedRunner> runner = jobs.runner(listed -> listed.id() == Long.parseLong(call.part(1)));
            if (runner.isEmpty()) {
                call.refuse(404, "AgentNotFoundException");
            } else if (jobs.remove(runner.get())) {
                call.answerText(204, "");
            } else {
                call.refuse(400, "JobStillRunningException");
            }
        } else {
            expect(call, false);
            call.answerText(404, "");
        }
    }

    private static void list(StandInCall call, Optional<Long> id) throws IOException {
        call.answer(
                200,
                Map.of(
                        "count",
                        id.stream().count(),
                        "value",
                        id.stream().map(found -> Map.of("id", found)).toList()));
    }

    private void session(StandInCall call, String label, @Nullable String id) throws IOException {
        OpenSession open = sessions.get(label);
        if (id == null && open != null) {
            call.refuse(409, "RunnerScaleSetSessionConflictException");
        } else if (id != null && (open == null || !open.id().equals(id))) {
            call.refuse(404, "RunnerScaleSetSessionNotFoundException");
        } else if (call.is("DELETE .*")) {
            sessions.remove(label);
            call.answerText(204, "");
        } else {
            expect(call, id == null ? call.json().hasNonNull("ownerName") : call.is("PATCH .*"));
            var session = new OpenSession(
                    id == null ? UUID.randomUUID().toString() : id,
                    UUID.randomUUID().toString());
            sessions.put(label, session);
            call.answer(
                    200,
                    Map.of(
                            "sessionId", session.id(),
                            "messageQueueUrl",
                                    url() + "/queue/" + (sets.indexOf(label) + 1) + "?sessionId=" + session.id(),
                            "messageQueueAccessToken", session.token(),
                            "statistics", jobs.statistics(label)));
        }
    }

    private void queue(StandInCall call, String label) throws IOException, InterruptedException {
        OpenSession session = sessions.get(label);
        if (session == null || !call.header("Authorization").equals("Bearer " + session.token())) {
            call.answerText(401, "");
        } else if (call.is("POST .*")) {
            expect(call, call.json().isArray() && call.parameter("api-version").equals("6.0-preview"));
            List<Long> wanted = new ArrayList<>();
            call.json().forEach(id -> wanted.add(id.longValue()));
            List<Long> won = jobs.acquire(wanted);
            call.answer(200, Map.of("count", won.size(), "value", won));
        } else if (call.is("DELETE /queue/\\d+/(\\d+)")) {
            expect(call, call.parameter("sessionId").equals(session.id()));
            call.answerText(jobs.acknowledge(label, Long.parseLong(call.part(1))) ? 204 : 404, "");
        } else {
            expect(
                    call,
                    call.parameter("sessionId").equals(session.id())
                            && call.parameter("lastMessageId").matches("([1-9]\\d*)?")
                            && call.header("Accept").equals("application/json; api-version=6.0-preview")
                            && call.header("X-ScaleSetMaxCapacity").matches("\\d+"));
            Optional<Map<String, Object>> message =
                    jobs.message(label, longPoll.toMillis(), () -> session.equals(sessions.get(label)));
            if (message.isPresent()) {
                call.answer(200, message.get());
            } else {
                call.answerText(202, "");
            }
        }
    }

    private void runner(StandInCall call) throws IOException, InterruptedException {
        if (call.is("GET /runner/(\\w+)/(succeeded|failed)")) {
            jobs.finish(call.part(1), call.part(2));
            call.answerText(200, "");
        } else if (call.is("GET /runner/(\\w+)")) {
            Optional<StandInJob> job = jobs.take(call.part(1));
            call.answerText(
                    job.isPresent() ? 200 : 410, job.map(taken -> taken.script).orElse(""));
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
