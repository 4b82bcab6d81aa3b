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
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** Headless Chromium, which can resolve no name and so stays on loopback. */
final class Browser implements AutoCloseable {
    private final Scratch profile = new Scratch();
    private final Process chromedriver;
    private final Http driverApi;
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
            driverApi = new Http(url, "");
            eventually().ignoreExceptions().until(() -> driverApi.get("/status").status() == 200);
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

    /** Opens an address such as {@code #filter=blue} in a tab that is not signed in. */
    void open(URI site, String address) {
        driver.get(site + "/page/status.css");
        script("sessionStorage.clear()");
        driver.get(site + "/" + address);
        script(
                "window.faults = []; onerror = fault => { faults.push(fault) }; onunhandledrejection = e => faults.push(String(e.reason))");
    }

    void signIn(Http http) {
        signIn(http, "");
    }

    void signIn(Http http, String address) {
        open(http.url(), address);
        paste(http.token());
    }

    void paste(String token) {
        retrying(() -> script("document.querySelector('#token').value = arguments[0]", token));
        type("#token", "\n");
    }

    /** The errors that the page's scripts have thrown. */
    List<?> faults() {
        return (List<?>) script("return window.faults ?? []");
    }

    String address() {
        return (String) script("return decodeURIComponent(location.hash)");
    }

    void back() {
        driver.navigate().back();
    }

    void reload() {
        driver.navigate().refresh();
    }

    /** A window cannot be as narrow as a phone, so this goes through DevTools. */
    void resize(int width, int height) {
        driverApi
                .post(
                        "/session/" + driver.getSessionId() + "/goog/cdp/execute",
                        "{'cmd': 'Emulation.setDeviceMetricsOverride', 'params': {'width': %d, 'height': %d, 'deviceScaleFactor': 1, 'mobile': false}}"
                                .formatted(width, height))
                .json();
    }

    void type(String selector, CharSequence keys) {
        retrying(() -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
    }

    /** Presses a key, and returns the text of what then has the focus. */
    String press(CharSequence key) {
        new Actions(driver).sendKeys(key).perform();
        return focused();
    }

    String focused() {
        return (String) script("return document.activeElement.innerText");
    }

    /** Clicks a button, link or option that has this text, in the innermost row, dialog or section that mentions {@code near}. */
    void click(String control, String near) {
        String path =
                "*[self::tr or self::dialog or self::section or self::header or self::form][contains(., '%1$s')][not(.//tr[contains(., '%1$s')])]"
                                .formatted(near)
                        + "//*[self::button or self::a or self::option][starts-with(normalize-space(), '%s')]"
                                .formatted(control);
        retrying(() -> driver.findElement(
                        By.xpath((count("dialog") > 0 ? "(//dialog)[last()]/descendant-or-self::" : "//") + path))
                .click());
    }

    /** Waits until an element shows all of these. */
    void sees(String selector, String... texts) {
        retrying(() -> assertThat(text(selector)).contains(texts));
    }

    String text(String selector) {
        return (String) script(
                "const e = document.querySelector(arguments[0]); return e?.checkVisibility() ? e.innerText : ''",
                selector);
    }

    long count(String selector) {
        return (Long) script("return document.querySelectorAll(arguments[0]).length", selector);
    }

    Object script(String code, Object... arguments) {
        return driver.executeScript(code, arguments);
    }

    /** Waits until exactly this many elements match. */
    void counts(String selector, long expected) {
        retrying(() -> assertThat(count(selector)).as(selector).isEqualTo(expected));
    }

    /** Saves {@code target/NAME.png}. */
    void screenshot(String name) throws IOException {
        Files.write(
                Programs.home().resolve("testing/system-tests/target/" + name + ".png"),
                driver.getScreenshotAs(OutputType.BYTES));
    }

    private static void retrying(Runnable step) {
        eventually()
                .pollInterval(Duration.ofMillis(100))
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
