package dev.podpool.server.config;

import static dev.podpool.server.config.ConfigOptions.count;
import static java.util.stream.Collectors.joining;

import dev.podpool.cli.Output;
import dev.podpool.config.LoadedConfig;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.reconciler.publish.ConfigDiff;
import dev.podpool.reconciler.publish.ConfigDiff.Change;
import dev.podpool.reconciler.publish.ConfigPublisher;
import dev.podpool.reconciler.publish.ConfigPublisher.Publication;
import dev.podpool.reconciler.publish.ConfigPublisher.Result;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
        description = "Check a config and bring it into force.",
        footer = "%nIt writes to the Kafka at PODPOOL_KAFKA_BOOTSTRAP_SERVERS (default 127.0.0.1:9092).")
public final class ConfigApplyCommand implements Callable<Integer> {
    @Mixin
    ConfigOptions options;

    @Mixin
    Output output;

    @Option(names = "--dry-run", description = "Show what would change, and change nothing.")
    boolean dryRun;

    @Option(names = "--take-over", description = "Make config-apply the source, in place of a watched path.")
    boolean takeOver;

    @Option(names = "--hand-back", description = "Make a watched path the source again.")
    boolean handBack;

    /**
     * What was done.
     *
     * @param version the one in force when the command ended; 0 for none
     */
    record Applied(boolean published, long version, List<Change> changes) {}

    @Override
    public Integer call() {
        if (takeOver && handBack) {
            throw new ParameterException(options.command.commandLine(), "give --take-over or --hand-back, not both");
        }
        try (var installed = new InstalledConfig(options.settings(), !dryRun)) {
            Optional<LoadedConfig> loaded = options.load(output);
            if (loaded.isEmpty()) {
                return 1;
            }
            ConfigOptions.printNotes(loaded.get(), output);
            if (dryRun) {
                preview(installed.inForce(), loaded.get().config());
            } else {
                apply(
                        new ConfigPublisher(installed::inForce, installed::propose),
                        loaded.get().config());
            }
            return 0;
        }
    }

    private void preview(Optional<ConfigInForce> inForce, Config config) {
        if (inForce.filter(old -> old.getSource() == ConfigSource.WATCHED).isPresent() && !takeOver && !handBack) {
            output.note("note: " + watched());
        }
        long version = inForce.map(ConfigInForce::getVersion).orElse(0L);
        List<Change> changes = changes(inForce, config);
        print(new Applied(false, version, changes), "Dry run: " + count(changes.size(), "change") + ", none made.");
    }

    private void apply(ConfigPublisher publisher, Config config) {
        ConfigSource source = handBack ? ConfigSource.WATCHED : ConfigSource.APPLIED;
        Publication publication = publisher.publish(config, source, takeOver || handBack);
        List<Change> changes = changes(publication.before(), config);
        if (publication.result() == Result.OVERTAKEN) {
            throw new IllegalStateException(
                    "another config came into force meanwhile; check with --dry-run and repeat");
        }
        if (publication.result() == Result.OTHER_SOURCE && !changes.isEmpty()) {
            throw new IllegalStateException(watched());
        }
        boolean published = publication.result() == Result.PUBLISHED;
        print(
                new Applied(published, publication.version(), changes),
                "Config version " + publication.version() + (published ? " is in force." : " is in force already."));
    }

    private static String watched() {
        return "this installation takes its config from a path that a reconciler watches;"
                + " edit the config there, or switch to config-apply with --take-over";
    }

    private static List<Change> changes(Optional<ConfigInForce> inForce, Config config) {
        return ConfigDiff.between(
                inForce.map(ConfigInForce::getConfig)
                        .orElseGet(() -> Config.newBuilder().build()),
                config);
    }

    private void print(Applied applied, String conclusion) {
        output.print(
                applied, () -> Stream.concat(applied.changes().stream().map(Change::toString), Stream.of(conclusion))
                        .map(Output::plain)
                        .collect(joining("\n")));
    }
}
