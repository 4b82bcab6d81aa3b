package dev.podpool.runners;

import dev.podpool.commands.CommandEnd;
import dev.podpool.commands.CommandException;
import dev.podpool.commands.Invocation;
import dev.podpool.commands.NodeEntrances;
import dev.podpool.commands.PodCommand;
import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiSystem.Enrolment;
import dev.podpool.runners.fleet.RunnerPrograms;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs a runner as a command in its pod, where it outlives podpool.
 *
 * @param programs the names under which the image may have it
 */
record PodPrograms(NodeEntrances entrances, List<String> programs) implements RunnerPrograms {
    /** Leaves in {@code $program} the first of its arguments that the image has. */
    static final String FIND = """
            for name; do program=$(command -v "$name") && [ -x "$program" ] && break; program=; done
            [ -n "$program" ] || { echo "the image has no program $(echo "$*" | sed 's/ / or /')" >&2; exit 127; }
            """;

    /** Every pod has a /dev/shm that any user can write to. */
    private static final String PID_FILE = "/dev/shm/podpool-runner.pid";

    private interface PodCall<T> {
        T make() throws InterruptedException;
    }

    @Override
    public boolean wasStarted(String nodeId) throws InterruptedException {
        return persist(runner(nodeId)::exists);
    }

    @Override
    public void start(String nodeId, Enrolment enrolment) throws InterruptedException {
        String launch = "script=$1; shift\n" + FIND + "echo $$ >" + PID_FILE + "\nexec sh -c \"$script\" \"$program\"";
        List<String> arguments = new ArrayList<>(List.of("sh", "-c", launch, "runner", enrolment.script()));
        arguments.addAll(programs);
        start(runner(nodeId), Invocation.of(arguments).withInput(enrolment.secret()));
    }

    @Override
    public ProgramEnd await(String nodeId) throws InterruptedException {
        CommandEnd end = runner(nodeId).await();
        if (!end.known()) {
            throw new IllegalStateException(end.reason());
        }
        String said = end.lastOutput().strip().lines().reduce("", (earlier, later) -> later);
        String why = CiAnswer.quotable(end.reason().isEmpty() ? said : end.reason());
        return new ProgramEnd(end.exitCode() == 0, "ended with " + end.exitCode() + (why.isEmpty() ? "" : ": " + why));
    }

    @Override
    public void askToStop(String nodeId) throws InterruptedException {
        String script = "until [ -s %1$s ]; do sleep 1; done; kill -s TERM $(cat %1$s)".formatted(PID_FILE);
        start(new PodCommand(entrances.locator(nodeId), "runner-stop"), Invocation.of(List.of("sh", "-c", script)));
    }

    private PodCommand runner(String nodeId) {
        return new PodCommand(entrances.locator(nodeId), "runner");
    }

    private static void start(PodCommand command, Invocation invocation) throws InterruptedException {
        persist(() -> {
            command.start(invocation);
            return command;
        });
    }

    /** A pod that is out of reach may be running a job, so only a refusal ends the tries. Each try takes its time. */
    private static <T> T persist(PodCall<T> call) throws InterruptedException {
        while (true) {
            try {
                return call.make();
            } catch (CommandException e) {
                if (e.kind() != CommandException.Kind.UNREACHABLE) {
                    throw new IllegalStateException(e.getMessage(), e);
                }
            }
        }
    }
}
