package dev.podpool.system.runners;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.runners.ci.CiCall;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiConnection.GitHubApp;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.ci.DemandFeed;
import dev.podpool.runners.ci.JobReport;
import dev.podpool.runners.ci.JobReport.JobResult;
import dev.podpool.runners.github.GitHubActions;
import dev.podpool.testbed.Scratch;
import dev.podpool.testbed.ci.GitHubStandIn;
import java.security.KeyPairGenerator;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The adapter against the stand-in, which also checks the form of every call. */
class GitHubAdapterTest {
    private final Scratch folder = new Scratch();
    private final GitHubStandIn github = new GitHubStandIn();
    private final CiSystem adapter = adapter("acme", GitHubStandIn.TOKEN, null);
    private final DemandFeed feed = adapter.feeds(List.of()).get(0);

    static CiConnection connection(GitHubStandIn github, String scope, String secretFile, GitHubApp app) {
        return new CiConnection(
                "github",
                github.url(),
                scope,
                "",
                secretFile,
                null,
                app,
                "default",
                null,
                "blue",
                200,
                0,
                List.of(new OfferedLabel("small", 0, 100)));
    }

    private CiSystem adapter(String scope, String secret, GitHubApp app) {
        return new GitHubActions(
                connection(github, scope, folder.write("secret", secret).toString(), app),
                new CiHttp(null, Collections.nCopies(4, Duration.ZERO)));
    }

    @AfterEach
    void everyCallWasAsTheOfficialClientsIs() {
        github.close();
        folder.close();
        assertThat(github.violations).isEmpty();
    }

    private void nextCalls(int count, String path, int status, String body, String... headers) {
        var left = new AtomicInteger(count);
        github.fault = call -> {
            boolean strikes = call.toString().contains(path) && left.getAndDecrement() > 0;
            if (strikes) {
                call.answerText(status, body, headers);
            }
            return strikes;
        };
    }

    private long callsTo(String path) {
        return github.calls.stream().filter(call -> call.contains(path)).count();
    }

    private int jobs() throws InterruptedException {
        return feed.next().jobs().get("small");
    }

    @ParameterizedTest
    @ValueSource(strings = {"acme", "acme/shop", "enterprises/corp"})
    void aTokenSignsInToEachKindOfScope(String scope) {
        adapter(scope, GitHubStandIn.TOKEN, null).register("r", "small");
        assertThat(github.jobs.runnerNames()).containsExactly("r");
    }

    @Test
    void anAppSignsInWithItsKey() throws Exception {
        var pair = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        github.appKey = (RSAPublicKey) pair.getPublic();
        String pem = "-----BEGIN PRIVATE KEY-----\r\n"
                + Base64.getMimeEncoder().encodeToString(pair.getPrivate().getEncoded())
                + "\r\n-----END PRIVATE KEY-----\r\n";
        adapter("acme", pem, new GitHubApp(GitHubStandIn.CLIENT_ID, "42")).register("r", "small");
        assertThat(github.jobs.runnerNames()).containsExactly("r");
    }

    @Test
    void jobsAreAcquiredAndCountedByTheStatisticsAcrossBatches() throws Exception {
        assertThat(jobs()).isZero();
        for (int i = 0; i < 120; i++) {
            github.jobs.queue("small", "");
        }
        assertThat(List.of(jobs(), jobs(), jobs(), jobs())).containsExactly(0, 50, 100, 120);
    }

    @Test
    void aJobIsReportedWithItsRunnerRepositoryAndResult() throws Exception {
        var job = github.jobs.queue("small", "");
        assertThat(List.of(jobs(), jobs(), jobs())).containsExactly(0, 0, 1);
        github.jobs.take(adapter.register("r", "small").secret().strip());
        assertThat(adapter.remove("r")).as("a busy runner is removed").isFalse();
        github.jobs.complete(job, "failed");
        String page = github.url() + "/acme/shop/actions/runs/1";
        assertThat(feed.next().reports())
                .containsExactly(
                        new JobReport("r", "acme/shop", "job-1", "build", page, null),
                        new JobReport("r", "acme/shop", "job-1", "build", page, JobResult.FAILED));
        assertThat(adapter.remove("r")).isTrue();
    }

    @Test
    void anEmptyPollKeepsTheCountAndExpiredTokensAreReplaced() throws Exception {
        github.longPoll = Duration.ZERO;
        github.jobs.queue("small", "");
        for (int expected : new int[] {0, 0, 1, 1, 1}) {
            assertThat(jobs()).isEqualTo(expected);
            github.expireTokens();
        }
        assertThat(callsTo("runner-registration")).isEqualTo(5);
    }

    @Test
    void theAdminTokenIsRenewedAMinuteBeforeItsEnd() {
        adapter.check();
        adapter.check();
        assertThat(callsTo("runner-registration")).isEqualTo(1);
        github.adminTokenLife = Duration.ofSeconds(59);
        CiSystem other = adapter("acme", GitHubStandIn.TOKEN, null);
        other.check();
        other.check();
        assertThat(callsTo("runner-registration")).isEqualTo(3);
    }

    @Test
    void aSessionThatIsTakenIsWaitedForAndOneThatIsGoneIsOpenedAgain() throws Exception {
        jobs();
        DemandFeed successor = adapter.feeds(List.of()).get(0);
        assertThatThrownBy(successor::next).hasMessageContaining("another listener");
        github.endSessions();
        assertThatThrownBy(feed::next).hasMessageContaining("404");
        assertThat(jobs()).isZero();
        feed.close();
        assertThat(successor.next().jobs()).containsEntry("small", 0);
    }

    @Test
    void aNameThatExistsIsRegisteredAnew() {
        String lost = adapter.register("r", "small").secret();
        String secret = adapter.register("r", "small").secret();
        assertThat(github.jobs.secrets()).containsExactly(secret.strip()).doesNotContain(lost.strip());
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 500, 503, 401, 403})
    void aPassingRefusalIsTriedFiveTimes(int status) {
        nextCalls(5, "runner-registration", status, "");
        assertThatThrownBy(adapter::check).hasMessageEndingWith("/actions/runner-registration answered " + status);
        nextCalls(4, "runner-registration", status, "");
        adapter.check();
        assertThat(callsTo("runner-registration")).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 403})
    void aLongRateLimitStopsEveryCall(int status) {
        nextCalls(1, "registration-token", status, "", "Retry-After", "600");
        assertThatThrownBy(adapter::check).hasMessageContaining("rate limit");
        assertThatThrownBy(() -> adapter.register("r", "small")).hasMessageContaining("rate limit");
        assertThat(github.calls).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "<html>Sign in to the proxy</html>", "{}"})
    void anAnswerWithoutContentIsNotTakenForNoRunner(String body) {
        nextCalls(1, "/agents", 200, body);
        assertThatThrownBy(() -> adapter.remove("r")).hasMessageEndingWith("answered 200 without count");
    }

    @Test
    void aSlowAnswerIsGivenUp() {
        github.fault = call -> {
            new CountDownLatch(1).await();
            return true;
        };
        var call = CiCall.of("GET", github.url(), "").timeout(Duration.ofMillis(50));
        assertThatThrownBy(() -> new CiHttp(null, List.of()).send(call).body())
                .hasMessageContaining("no answer within");
    }

    @Test
    void aRefusalQuotesNoSecretAndARedirectIsNotFollowed() {
        nextCalls(1, "registration-token", 401, "{\"message\": \"no token\\n" + GitHubStandIn.TOKEN + "\"}");
        assertThatThrownBy(adapter::check).hasMessageEndingWith("answered 401: no token ...");
        nextCalls(1, "registration-token", 307, "", "Location", github.url() + "/elsewhere");
        assertThatThrownBy(adapter::check).hasMessageEndingWith("redirects to " + github.url() + "/elsewhere");
        assertThat(callsTo("elsewhere")).isZero();
    }
}
