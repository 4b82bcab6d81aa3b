package dev.podpool.runners;

import static dev.podpool.config.yaml.Scalars.check;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.client.Configs;
import dev.podpool.config.Fragments;
import dev.podpool.config.NameRules;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import dev.podpool.events.Config;
import dev.podpool.events.NodeKind;
import dev.podpool.formats.Durations;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiConnection.GitHubApp;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.fleet.RunnerNames;
import dev.podpool.runners.gitea.GiteaActions;
import dev.podpool.runners.github.GitHubActions;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads the config's {@code runners}, which the config in force holds as JSON. */
final class RunnerConfig {
    private static final String GITHUB = "github";
    private static final int MAX_RUNNERS = 10_000;
    private static final ObjectMapper JSON =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private final Config pools;

    /** The scopes' tenants and labels so far. Two entries that shared either would take each other's runners or jobs. */
    private final Set<String> taken = new HashSet<>();

    private RunnerConfig(Config pools) {
        this.pools = pools;
    }

    static Optional<String> read(Fragments top, Config pools) {
        var reader = new RunnerConfig(pools);
        List<CiConnection> connections = new ArrayList<>();
        top.all(RunnerNames.DOOR, "an entry of runners")
                .forEach(section -> connections.add(reader.connection(section)));
        return connections.isEmpty()
                ? Optional.empty()
                : Optional.of(JSON.valueToTree(connections).toString());
    }

    static List<CiConnection> connections(Config config) {
        try {
            return List.of(
                    JSON.readValue(config.getDoors().getOrDefault(RunnerNames.DOOR, "[]"), CiConnection[].class));
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    static CiSystem adapter(CiConnection connection, CiHttp http, String namePrefix) {
        return connection.system().equals(GITHUB)
                ? new GitHubActions(connection, http)
                : new GiteaActions(connection, http, namePrefix);
    }

    static List<String> programs(CiConnection connection, CiSystem system) {
        return connection.command() == null ? system.programs() : List.of(connection.command());
    }

    private CiConnection connection(YamlSection section) {
        String system =
                section.require("system").as(Scalars.oneOf(GITHUB, "gitea")).orElse("");
        boolean github = !system.equals("gitea");
        String url = url(github ? section.get("url") : section.require("url"), github)
                .orElse("https://github.com");
        String scope = (github ? section.require("scope") : section.get("scope"))
                .as(RunnerConfig::scope)
                .orElse("");
        String tenant = section.get("tenant").as(NameRules::name).orElse("default");
        String place = (url + "/" + scope).toLowerCase(Locale.ROOT);
        if (!taken.add(place + " tenant " + tenant)) {
            section.error("another entry of runners has the same url, scope and tenant; join their labels");
        }
        var connection = new CiConnection(
                system,
                url,
                scope,
                github ? url : url(section.get("url-for-pods"), false).orElse(url),
                path(section.require("secret-file")).orElse(""),
                path(section.get("ca-file")).orElse(null),
                github && section.get("app").present() ? app(section.get("app").section("a GitHub App")) : null,
                github ? section.get("runner-group").text().orElse("default") : "",
                section.get("command").text().orElse(null),
                tenant,
                section.get("priority").as(Scalars.atLeast(0)).orElse(200),
                section.get("hold-on-failure").as(RunnerConfig::seconds).orElse(0),
                labels(section.require("labels"), place, github));
        section.finish("an entry of runners for " + (github ? "GitHub" : "Gitea"));
        return connection;
    }

    private static GitHubApp app(YamlSection section) {
        var app = new GitHubApp(
                section.require("client-id").text().orElse(""),
                section.require("installation-id")
                        .as(matching("\\d{1,18}", "must be a whole number"))
                        .orElse(""));
        section.finish();
        return app;
    }

    private List<OfferedLabel> labels(YamlValue list, String place, boolean github) {
        List<OfferedLabel> labels = new ArrayList<>();
        List<YamlValue> items = list.list();
        for (YamlValue item : items) {
            Function<String, String> name = text -> label(text, place);
            if (item.isMap()) {
                YamlSection section = item.section("a label of runners");
                int most = section.get("max-runners")
                        .as(Scalars.integer(0, MAX_RUNNERS))
                        .orElse(MAX_RUNNERS);
                int idle = github
                        ? section.get("idle-runners")
                                .as(Scalars.integer(0, most))
                                .orElse(0)
                        : 0;
                labels.add(new OfferedLabel(section.require("name").as(name).orElse(""), idle, most));
                section.finish();
            } else {
                item.as(name).ifPresent(label -> labels.add(new OfferedLabel(label, 0, MAX_RUNNERS)));
            }
        }
        if (list.present() && items.isEmpty()) {
            list.error("must name at least one label");
        }
        return labels;
    }

    private String label(String name, String place) {
        check(name.matches("[\\w.-]{1,64}"), "must be up to 64 letters, digits and . _ -");
        check(
                Configs.labels(pools).contains(name),
                "must be a label that a pool offers ("
                        + String.join(
                                ", ", Configs.labels(pools).stream().limit(10).toList()) + ")");
        check(
                Configs.templates(pools)
                        .allMatch(template -> !template.getLabel().equals(name) || template.getKind() == NodeKind.POD),
                "must be a label of pods");
        check(taken.add(place + " label " + name), "must be offered to this scope only once");
        return name;
    }

    private static Optional<String> url(YamlValue value, boolean github) {
        if (value.text().filter(text -> text.contains("@")).isPresent()) {
            value.error("must hold no user or password");
            return Optional.empty();
        }
        return value.present() ? value.as(text -> url(text, github)) : Optional.empty();
    }

    private static String url(String text, boolean github) {
        String url = text.strip().replaceFirst("/+$", "");
        try {
            var uri = new URI(url);
            check(
                    url.matches("https?://[^?#]+") && uri.getHost() != null,
                    "must be an address such as https://git.example.com");

            check(
                    !github || uri.getPath().isEmpty(),
                    "must be the server alone, with the organization or repository in scope");
            return url;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException("must be an address such as https://git.example.com", e);
        }
    }

    private static String scope(String text) {
        return matching(
                        "\\w[\\w.-]{0,99}(/(?!\\.\\.?$)[\\w.-]{1,100})?",
                        "must be ORGANIZATION, OWNER/REPOSITORY or, for GitHub, enterprises/NAME")
                .apply(text.strip().replaceAll("^/|/$", ""));
    }

    /** The error leaves out the value, which may be the secret itself. */
    private static Optional<String> path(YamlValue value) {
        Optional<String> path = value.text();
        if (path.isPresent() && !path.get().startsWith("/")) {
            value.error("must be the absolute path of a file");
        }
        return path;
    }

    private static int seconds(String text) {
        return (int) Math.min(
                Integer.MAX_VALUE,
                Durations.parse(text)
                        .map(Duration::toSeconds)
                        .orElseThrow(() -> new IllegalArgumentException("must be a time such as 900, 15m or 2h")));
    }

    private static Function<String, String> matching(String pattern, String otherwise) {
        return text -> {
            check(text.matches(pattern), otherwise);
            return text;
        };
    }
}
