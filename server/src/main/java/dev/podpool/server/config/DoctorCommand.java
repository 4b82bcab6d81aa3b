package dev.podpool.server.config;

import static dev.podpool.server.config.ConfigOptions.count;
import static java.util.stream.Collectors.joining;

import dev.podpool.cli.Output;
import dev.podpool.cli.Podpool;
import dev.podpool.config.LoadedConfig;
import dev.podpool.door.Doors;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.kubelet.KubeletSurvey;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Finding;
import dev.podpool.kubernetes.Finding.Level;
import dev.podpool.reconciler.doctor.Doctor;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Try a config against its clusters, and say what would fail and how to cure it.",
        footer =
                "%nIt changes nothing, but may borrow a node to look into a runner's image. It uses the contexts of KUBECONFIG. Given no config, it examines the one in"
                        + " force at PODPOOL_KAFKA_BOOTSTRAP_SERVERS. The exit code is 1 if it finds a problem.")
public final class DoctorCommand implements Callable<Integer> {
    @Mixin
    ConfigOptions options;

    @Mixin
    Output output;

    record Row(String level, String subject, String message, String cure) {
        static Row of(Finding finding) {
            return new Row(
                    finding.level().name().toLowerCase(Locale.ROOT),
                    finding.subject(),
                    finding.message(),
                    finding.cure());
        }

        String text() {
            String line = "%-9s  %s".formatted(level, Output.plain(subject + ": " + message));
            return cure.isEmpty() ? line : line + "\n           cure: " + Output.plain(cure);
        }
    }

    record Diagnosis(boolean healthy, List<Row> findings) {}

    @Override
    public Integer call() throws InterruptedException {
        Optional<ConfigInForce> inForce = options.given() ? Optional.empty() : Optional.of(inForce());
        Optional<Config> config = inForce.map(ConfigInForce::getConfig)
                .or(() -> options.load(output).map(LoadedConfig::config));
        if (config.isEmpty()) {
            return 1;
        }
        // Findings that are not about a provider's cluster are added to this list.
        List<Finding> findings = new ArrayList<>(Doctor.forCommand(new Clusters(options.settings()))
                .withLeftoversOfOthersThan(
                        inForce.map(ConfigInForce::getInstallation).orElse(null))
                .examine(config.get()));
        findings.addAll(KubeletSurvey.examine(options.settings()));
        Doors.installed()
                .forEach(door -> findings.addAll(
                        door.examine(config.get(), new RunProbe(Podpool.environment(options.command)))));
        var diagnosis = new Diagnosis(
                number(findings, Level.PROBLEM) == 0,
                findings.stream().map(Row::of).toList());
        String summary = "%s, %s, %d unchecked"
                .formatted(
                        count(number(findings, Level.PROBLEM), "problem"),
                        count(number(findings, Level.WARNING), "warning"),
                        number(findings, Level.UNCHECKED));
        output.print(
                diagnosis,
                () -> diagnosis.findings().stream().map(Row::text).collect(joining("\n", "", "\n\n" + summary)));
        return diagnosis.healthy() ? 0 : 1;
    }

    private ConfigInForce inForce() {
        output.note("Given no config with -c, so examining the one in force.");
        try (var installed = new InstalledConfig(options.settings(), false)) {
            return installed.inForce().orElseThrow(() -> new IllegalStateException("no config is in force"));
        }
    }

    private static long number(List<Finding> findings, Level level) {
        return findings.stream().filter(finding -> finding.level() == level).count();
    }
}
