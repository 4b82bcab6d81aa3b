package dev.podpool.config;

import static java.util.stream.Collectors.toSet;

import dev.podpool.client.Configs;
import dev.podpool.config.yaml.Remarks;
import dev.podpool.config.yaml.SourceLine;
import dev.podpool.config.yaml.Variables;
import dev.podpool.config.yaml.YamlReader;
import dev.podpool.config.yaml.YamlValue;
import dev.podpool.events.Config;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Tenant;
import dev.podpool.kafka.Topic;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Loads a config, or throws {@link InvalidConfigException} with all that is wrong with it. */
public final class ConfigLoader {
    /** Leaves room for the event around the config, and for Kafka's record around that. */
    static final int MAX_COMPILED_BYTES = Topic.MAX_RECORD_BYTES - (1 << 20);

    private final Map<String, String> environment;
    private final Remarks report = new Remarks();
    private final YamlReader yaml = new YamlReader(report);

    private ConfigLoader(Map<String, String> environment) {
        this.environment = environment;
    }

    /**
     * Loads a file, or a directory of files.
     *
     * @param secure Nodepool's secure file, whose ZooKeeper settings replace the config's
     * @param environment the values of {@code %(NODEPOOL_X)}
     */
    public static LoadedConfig load(Path path, Optional<Path> secure, Map<String, String> environment) {
        return load(ConfigFiles.read(path), secure.map(ConfigFiles::read).orElse(ConfigFiles.NONE), environment);
    }

    /** Loads text that is in no file. Errors name it {@code nodepool.yaml}. */
    public static LoadedConfig parse(String text) {
        String name = "nodepool.yaml";
        return load(new ConfigFiles(name, Map.of(name, text), List.of()), ConfigFiles.NONE, Map.of());
    }

    public static LoadedConfig load(ConfigFiles files, ConfigFiles secure, Map<String, String> environment) {
        return new ConfigLoader(environment).compile(files, secure);
    }

    private LoadedConfig compile(ConfigFiles files, ConfigFiles secureFiles) {
        var top = new Fragments(documents(files), "the top level");
        var secure = new Fragments(documents(secureFiles), "the secure file");
        var config = new Config();
        var webapp = TopLevelReader.read(top, secure, config);
        var whole = new SourceLine(files.path(), 0);
        refuseIfErrors();
        if (config.getProviders().isEmpty()
                && config.getNamespaceNodeSelectors().isEmpty()) {
            report.error(
                    whole,
                    "the config is empty: it has no provider with driver openshiftpods, kubernetes or openshift");
        }
        int bytes = compiledBytes(config);
        if (bytes > MAX_COMPILED_BYTES) {
            report.error(
                    whole,
                    "the config compiles to %d bytes, over the limit of %d MiB"
                            .formatted(bytes, MAX_COMPILED_BYTES >> 20));
        }
        refuseIfErrors();
        idleLimits(config)
                .forEach(resource -> report.note(
                        whole,
                        "the limit on " + Remarks.quote(resource)
                                + " holds nothing back: no label asks for any, so only what the cluster adds counts"));
        return new LoadedConfig(config, webapp, report.notes());
    }

    private List<YamlValue> documents(ConfigFiles files) {
        files.errors().forEach(error -> report.error(error.place(), error.message()));
        List<YamlValue> documents = new ArrayList<>();
        files.texts().forEach((file, text) -> {
            try {
                documents.addAll(yaml.read(file, Variables.substitute(text, environment)));
            } catch (IllegalArgumentException e) {
                report.error(new SourceLine(file, 0), String.valueOf(e.getMessage()));
            }
        });
        return documents;
    }

    private void refuseIfErrors() {
        if (!report.errors().isEmpty()) {
            throw new InvalidConfigException(report.errors());
        }
    }

    /** The encoded bytes are counted and dropped, since defaults can make them far more than the files hold. */
    private static int compiledBytes(Config config) {
        try {
            var counter = new DataOutputStream(OutputStream.nullOutputStream());
            Config.getEncoder().encode(config, counter);
            return counter.size();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The resources that are limited but that nothing counts, such as cores where no label has a cpu. */
    private static Stream<String> idleLimits(Config config) {
        Set<String> counted = Configs.templates(config)
                .flatMap(template -> template.getResources().keySet().stream())
                .collect(toSet());
        return Stream.of(
                        config.getProviders().stream().map(Provider::getLimits),
                        Configs.pools(config).map(Pool::getLimits),
                        config.getTenants().stream().map(Tenant::getLimits))
                .flatMap(level -> level)
                .flatMap(limits -> limits.keySet().stream())
                .distinct()
                .filter(resource -> !resource.equals(ResourceType.PODS.name()) && !counted.contains(resource));
    }
}
