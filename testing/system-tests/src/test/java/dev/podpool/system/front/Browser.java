package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.Scratch;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.ImmutableCapabilities;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium, which can resolve no name and so stays on loopback. */
final class Browser implements AutoCloseable {
    private final Scratch profile = new Scratch();
    private final Process chromedriver;
    private final RemoteWebDriver driver;

    Browser() throws IOException {
        Path tool = Programs.tool("chromium");
        Path fonts = profile.write(
                "fonts.conf",
                "<fontconfig><dir>%s</dir><cachedir>%s</cachedir></fontconfig>"
                        .formatted(tool.resolve("usr/share/fonts"), profile.resolve("fonts")));
        int port = EmbeddedBroker.freePort();
        var start = new ProcessBuilder(Programs.withTools(
                        List.of("chromium"),
                        tool.resolve("usr/lib/chromium/chromedriver").toString(),
                        "--port=" + port))
                .redirectErrorStream(true)
                .redirectOutput(profile.resolve("chromedriver.log").toFile());
        start.environment().put("FONTCONFIG_FILE", fonts.toString());
        chromedriver = start.start();

        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-dev-shm-usage",
                "--hide-scrollbars",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1400,1310",
                "--user-data-dir=" + profile.resolve("user")));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        try {
            var url = URI.create("http://127.0.0.1:" + port);
            eventually()
                    .ignoreExceptions()
                    .until(() -> new Http(url, "").get("/status").status() == 200);
            driver = new RemoteWebDriver(
                    url.toURL(),
                    new ImmutableCapabilities(
                            "goog:chromeOptions",
                            Map.of(
                                    "binary",
                                    tool.resolve("usr/lib/chromium/chromium").toString(),
                                    "args",
                                    flags)),
                    false);
        } catch (RuntimeException e) {
            chromedriver.destroy();
            throw e;
        }
    }

    void signIn(Http http) {
        driver.get(http.url().toString());
        script("sessionStorage.clear()");
        driver.navigate().refresh();
        type("#token", http.token() + "\n");
    }

    void type(String selector, String keys) {
        retrying(() -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
    }

    /** Clicks a button that has this text, in the first row or dialog that mentions {@code near}. */
    void click(String button, String near) {
        retrying(() -> driver.findElement(By.xpath(
                        "//*[self::tr or self::dialog[@open] or self::section or self::header][contains(., '%s')][not(.//tr[contains(., '%s')])]//button[. = '%s']"
                                .formatted(near, near, button)))
                .click());
    }

    /** Waits until an element shows all of these. */
    void sees(String selector, String... texts) {
        retrying(() -> assertThat(text(selector)).contains(texts));
    }

    String text(String selector) {
        return (String) script(
                "const e = document.querySelector(arguments[0]); return e.checkVisibility() ? e.innerText : ''",
                selector);
    }

    long count(String selector) {
        return (Long) script("return document.querySelectorAll(arguments[0]).length", selector);
    }

    Object script(String code, Object... arguments) {
        return driver.executeScript(code, arguments);
    }

    /** Saves {@code target/NAME.png}. */
    void screenshot(String name) throws IOException {
        Files.write(
                Programs.home().resolve("testing/system-tests/target/" + name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    private static void retrying(Runnable step) {
        eventually()
                .pollInterval(Duration.ofMillis(200))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(step::run);
    }

    @Override
    public void close() {
        try {
            driver.quit();
        } finally {
            chromedriver.destroy();
            chromedriver.onExit().join();
            profile.close();
        }
    }
}
