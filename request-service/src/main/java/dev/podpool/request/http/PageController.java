package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_ANONYMOUS;
import static java.util.Objects.requireNonNull;

import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.scheduling.TaskExecutors;
import io.micronaut.scheduling.annotation.ExecuteOn;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.Hidden;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** The files of the status page and the API's description. They are the same for every installation. */
@Controller
@Secured(IS_ANONYMOUS)
@Hidden
@ExecuteOn(TaskExecutors.BLOCKING)
final class PageController {
    private static final String SCRIPT = "text/javascript;charset=utf-8";

    /** The files of libraries that the page loads, and the WebJar of each. */
    private static final Map<String, String> LIBRARY_FILES = Map.of(
            "lit-html/lit-html.js", "lit-html",
            "lit-html/directive.js", "lit-html",
            "lit-html/directive-helpers.js", "lit-html",
            "lit-html/directives/repeat.js", "lit-html",
            "chart.js/dist/chart.umd.js", "chart.js");

    @Get(value = "/", produces = "text/html;charset=utf-8")
    Optional<byte[]> html() throws IOException {
        return load("page/index.html");
    }

    @Get(value = "/page/{name:[a-z]+}.js", produces = SCRIPT)
    Optional<byte[]> script(String name) throws IOException {
        return load("page/" + name + ".js");
    }

    @Get(value = "/page/status.css", produces = "text/css;charset=utf-8")
    Optional<byte[]> style() throws IOException {
        return load("page/status.css");
    }

    @Get(value = "/page/lib/{+file}", produces = SCRIPT)
    Optional<byte[]> library(String file) throws IOException {
        String jar = LIBRARY_FILES.get(file);
        return jar == null
                ? Optional.empty()
                : load("/META-INF/resources/webjars/" + jar + "/" + versionOf(jar) + file.substring(jar.length()));
    }

    @Get(value = "/openapi.yaml", produces = "application/yaml")
    Optional<byte[]> openApi() throws IOException {
        return load("/META-INF/swagger/openapi.yml");
    }

    private static String versionOf(String jar) throws IOException {
        String name = "/META-INF/maven/org.webjars.npm/" + jar + "/pom.properties";
        try (var in = requireNonNull(PageController.class.getResourceAsStream(name), name)) {
            var properties = new Properties();
            properties.load(in);
            return properties.getProperty("version");
        }
    }

    private static Optional<byte[]> load(String name) throws IOException {
        try (var in = PageController.class.getResourceAsStream(name)) {
            return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
        }
    }
}
