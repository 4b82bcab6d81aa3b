package dev.podpool.server.config;

import static dev.podpool.server.config.ConfigOptions.count;

import com.fasterxml.jackson.databind.util.RawValue;
import dev.podpool.cli.Output;
import dev.podpool.client.Configs;
import dev.podpool.config.LoadedConfig;
import dev.podpool.events.Config;
import dev.podpool.server.config.ConfigOptions.Line;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Check a config and list all of its errors. Needs no server.")
public final class ConfigValidateCommand implements Callable<Integer> {
    @Mixin
    ConfigOptions options;

    @Mixin
    Output output;

    record Valid(boolean valid, List<Line> errors, List<Line> notes, RawValue config) {}

    @Override
    public Integer call() {
        return options.load(output).map(this::print).orElse(1);
    }

    private int print(LoadedConfig loaded) {
        Config config = loaded.config();
        if (!output.json()) {
            ConfigOptions.printNotes(loaded, output);
        }
        var json = new RawValue(output.json() ? config.toString() : "");
        output.print(new Valid(true, List.of(), Line.of(loaded.notes()), json), () -> summary(config));
        return 0;
    }

    private String summary(Config config) {
        return "%s is valid: %s, %s, %s"
                .formatted(
                        options.path(),
                        count(config.getProviders().size(), "provider"),
                        count(Configs.pools(config).count(), "pool"),
                        count(Configs.labels(config).size(), "label"));
    }
}
