package dev.podpool.runners;

import dev.podpool.config.Fragments;
import dev.podpool.door.Door;
import dev.podpool.door.DoorContext;
import dev.podpool.door.DoorService;
import dev.podpool.door.NodeProbe;
import dev.podpool.events.Config;
import dev.podpool.kubernetes.Finding;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiException;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.fleet.RunnerNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Serves GitHub Actions and Gitea Actions with one-job runners. */
public final class RunnerDoor implements Door {
    @Override
    public String name() {
        return RunnerNames.DOOR;
    }

    @Override
    public Optional<String> readConfig(Fragments top, Config pools) {
        return RunnerConfig.read(top, pools);
    }

    @Override
    public DoorService open(DoorContext context) {
        return RunnerService.start(context);
    }

    @Override
    public List<Finding> examine(Config config, NodeProbe probe) {
        List<Finding> findings = new ArrayList<>();
        for (CiConnection connection : RunnerConfig.connections(config)) {
            CiSystem system = RunnerConfig.adapter(connection, new CiHttp(connection.caFile(), List.of()), "");
            findings.add(server(connection, system));
            connection
                    .labels()
                    .forEach(label -> findings.add(
                            image(connection, label.name(), RunnerConfig.programs(connection, system), probe)));
        }
        return findings;
    }

    private static Finding server(CiConnection connection, CiSystem system) {
        String subject = "runners of " + connection.title();
        try {
            system.check();
            return Finding.ok(subject, "the server answers, and the secret may register runners");
        } catch (CiException e) {
            String cure =
                    switch (e.status()) {
                        case 401 -> "put a valid secret in " + connection.secretFile();
                        case 403, 404 -> "check the scope, and that the secret has " + system.rights();
                        default -> "check url and secret-file, and run podpool doctor where the request service runs";
                    };
            return Finding.problem(subject, String.valueOf(e.getMessage()), cure);
        }
    }

    private static Finding image(CiConnection connection, String label, List<String> programs, NodeProbe probe) {
        String subject = "label " + label + " for " + connection.title();
        List<String> command = new ArrayList<>(List.of("sh", "-c", PodPrograms.FIND, "doctor"));
        command.addAll(programs);
        try {
            return probe.exitCodeOf(label, connection.tenant(), command) == 0
                    ? Finding.ok(subject, "its image has the runner")
                    : Finding.problem(
                            subject,
                            "its image has no program " + String.join(" or ", programs),
                            "use an image with the runner, or name its program in command");
        } catch (IllegalStateException e) {
            return new Finding(
                    Finding.Level.UNCHECKED,
                    subject,
                    "cannot look into its image: " + e.getMessage(),
                    "run podpool doctor again while podpool serves the label");
        }
    }
}
