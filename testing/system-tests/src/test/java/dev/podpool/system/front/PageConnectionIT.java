package dev.podpool.system.front;

import static dev.podpool.system.front.PageSite.ask;
import static dev.podpool.system.front.PageSite.run;
import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.podpool.system.launcher.Relay;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.slf4j.LoggerFactory;

/** Signing in to the status page, and what it says when something between it and the allocator is missing. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PageConnectionIT {
    static Browser browser;
    static IdentityProvider identities;
    static PageSite site;

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser();
        identities = new IdentityProvider();
        site = new PageSite(identities.settings());
    }

    @AfterEach
    void noScriptFailed() {
        assertThat(browser.faults()).isEmpty();
    }

    @AfterAll
    static void stop() {
        browser.close();
        site.close();
        identities.close();
    }

    @Test
    @Order(1)
    void requestsWaitForTheFirstConfig() {
        ask(site.blue, "early");
        browser.signIn(site.blue);
        browser.sees("main", "No config is in force");
        browser.sees("#queue", "early", "the first config");

        site.configure("max-pods: 1", "");
        browser.sees("#nodes", "early", "in use");
        assertThat(browser.text("main")).doesNotContain("No config");
        site.clear();
    }

    @Test
    void signingInSaysWhyItFailsAndKeepsItsForm() throws Exception {
        browser.signIn(site.admin.as("not-a-token"));
        browser.sees("#sign-in", "The token is not valid here.");
        browser.paste("x".repeat(300_000));
        browser.sees("#sign-in", "too long");
        browser.paste("two wörds");
        browser.sees("#sign-in", "one word");

        List<InputStream> streams = new ArrayList<>();
        while (streams.size() < 16) {
            streams.add(Http.CLIENT
                    .send(site.red.request("/v1/overview").build(), BodyHandlers.ofInputStream())
                    .body());
        }
        browser.paste(" Bearer " + Doors.RED);
        browser.sees("#sign-in", "Too many streams are open", "Trying again");
        for (InputStream stream : streams) {
            stream.close();
        }
        browser.sees("header", "Live", "red");
    }

    @Test
    void aJwtThatRunsOutEndsTheSessionAndItsOwnerReturnsToTheSamePlace() throws Exception {
        browser.open(site.admin.url(), "#filter=fedora");
        browser.sees("#sign-in", "Sign in");
        // On a busy machine a token can run out before it is first used.
        eventually().untilAsserted(() -> {
            browser.paste(identities.sign(IdentityProvider.claims().expirationTime(IdentityProvider.in(4))));
            eventually().until(() -> browser.script("return sessionStorage.token") == null);
            browser.sees("#sign-in .error", "token");
            assertThat(browser.text("#sign-in")).contains("Your token has run out");
        });
        assertThat(browser.count("main")).isZero();

        browser.paste(identities.sign(IdentityProvider.claims()));
        browser.sees("header", "Live", "runner-7");
        assertThat(browser.address()).isEqualTo("#filter=fedora");
    }

    @Test
    void aConnectionThatGoesSilentIsNotLive() throws Exception {
        try (var proxy = new Relay(site.admin.url())) {
            browser.signIn(new Http(URI.create(proxy.address()), Doors.ADMIN));
            browser.sees("header", "Live");
            proxy.strike(Relay.Fault.SILENCE);
        }
        browser.sees("header", "Reconnecting", "The server does not answer. This is how it was at");
    }

    @Test
    void anOpenPanelOutlivesAStopOfTheServerWhichLogsNoWarning() {
        site.configure("max-pods: 1", "");
        run(site.blue, "before");
        ask(site.blue, "across");
        browser.signIn(site.blue, "#request=across");
        browser.sees("#panel ol", "waiting");

        var log = new ListAppender<ILoggingEvent>();
        var root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
        log.start();
        root.addAppender(log);
        site.withoutService(() -> {
            browser.sees("#panel", "The server does not answer.");
            root.detachAppender(log);
        });
        assertThat(log.list)
                .noneMatch(line -> line.getLevel().isGreaterOrEqual(Level.WARN) || line.getThrowableProxy() != null);

        site.blue.delete("/v1/requests/before").json();
        browser.sees("#panel", "Lease ends");
        browser.sees("#panel ol", "waiting", "fulfilled");
        site.clear();
    }

    /** It goes last, so that nothing has to wait for the service to recover. */
    @Test
    @Order(Integer.MAX_VALUE)
    void withoutKafkaNoPlaceOrReasonIsShownAndWithoutTheServerSigningInSaysSo() {
        site.configure("max-pods: 1", "");
        run(site.blue, "runs");
        ask(site.blue, "waits");
        browser.signIn(site.blue);
        browser.sees("#queue", "waits", "max-pods");

        site.replicas.withoutKafka(() -> {
            browser.sees("header", "Out of date", "cannot reach Kafka");
            assertThat(browser.text("#queue")).contains("waits").doesNotContain("max-pods");
        });
        browser.sees("header", "Live");
        browser.sees("#queue", "max-pods");

        browser.click("Sign out", "podpool");
        site.replicas.stopAll();
        browser.paste(Doors.BLUE);
        browser.sees("#sign-in", "The server does not answer.");
    }
}
