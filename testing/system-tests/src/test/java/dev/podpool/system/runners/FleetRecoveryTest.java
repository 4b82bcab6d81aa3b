package dev.podpool.system.runners;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiException;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.fleet.RunnerFleet;
import dev.podpool.runners.fleet.RunnerFleet.FleetEdges;
import dev.podpool.runners.fleet.RunnerMetrics;
import dev.podpool.runners.fleet.RunnerNames;
import dev.podpool.runners.fleet.RunnerPrograms;
import dev.podpool.runners.github.GitHubActions;
import dev.podpool.runtime.Loop;
import dev.podpool.testbed.Scratch;
import dev.podpool.testbed.ci.GitHubStandIn;
import dev.podpool.testbed.ci.PoolInMemory;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills the door, or has GitHub fail, at each step of a runner's life. The job runs once, and nothing is left. */
@Execution(ExecutionMode.CONCURRENT)
class FleetRecoveryTest {
    private final Scratch folder = new Scratch();
    private final GitHubStandIn github = new GitHubStandIn();
    private final PoolInMemory pool = new PoolInMemory(github.jobs);
    private final CiConnection connection = GitHubAdapterTest.connection(
            github, "acme", folder.write("token", GitHubStandIn.TOKEN).toString(), null);
    private volatile Leader leader;

    /** A fleet that does nothing more once it has come to its fatal step. */
    private final class Leader {
        final Loop loop = new Loop("door");
        final AtomicBoolean dead = new AtomicBoolean();
        final String fatalStep;
        final RunnerFleet fleet;

        Leader(String fatalStep) {
            this.fatalStep = fatalStep;
            var system = new GitHubActions(connection, new CiHttp(null, List.of()));
            var edges = new FleetEdges(
                    mortal(CiSystem.class, system), mortal(RunnerPrograms.class, pool), this::send, "key");
            fleet = new RunnerFleet(
                    connection,
                    RunnerNames.of("test", connection),
                    edges,
                    new RunnerMetrics(new SimpleMeterRegistry()),
                    loop);
            loop.execute(() -> fleet.start(pool.follow(status -> loop.execute(() -> fleet.status(status)))));
            loop.every(Duration.ofMillis(100), fleet::planSoon);
        }

        boolean survives(String step) {
            if (step.equals(fatalStep) && !dead.getAndSet(true)) {
                new Thread(() -> {
                            loop.stop(fleet::close);
                            leader = new Leader("");
                        })
                        .start();
            }
            return !dead.get();
        }

        CompletableFuture<Reply> send(SpecificRecord command) {
            String step = command.getSchema().getName();
            var reply = survives("before " + step) ? pool.send(command) : new CompletableFuture<Reply>();
            return survives("after " + step) ? reply : new CompletableFuture<>();
        }

        <T> T mortal(Class<T> type, T edge) {
            return type.cast(
                    Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                        try {
                            if (survives("before " + method.getName())) {
                                Object result = method.invoke(edge, arguments);
                                if (survives("after " + method.getName())) {
                                    return result;
                                }
                            }
                            throw new CiException("killed");
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    }));
        }
    }

    @AfterEach
    void stop() {
        leader.loop.stop(leader.fleet::close);
        github.close();
        folder.close();
    }

    private void aJobRunsAndNothingIsLeft() {
        var job = github.jobs.queue("small", "");
        eventually().until(() -> job.state().equals("running") && (pool.knowsAJob() || leader.fatalStep.isEmpty()));
        github.jobs.complete(job, "succeeded");
        nothingIsLeft();
        assertThat(job.state()).isEqualTo("succeeded");
    }

    private void nothingIsLeft() {
        eventually()
                .until(() -> pool.nodesInUse() == 0 && github.jobs.runnerNames().isEmpty());
        assertThat(github.violations).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "before NodesRequested",
                "after NodesRequested",
                "after register",
                "after start",
                "before MetadataAdded",
                "after MetadataAdded",
                "after await",
                "before RequestReleased",
                "after RequestReleased"
            })
    void theDoorIsKilled(String step) {
        var first = new Leader(step);
        leader = first;
        aJobRunsAndNothingIsLeft();
        assertThat(first.dead).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"before remove", "after remove"})
    void theDoorIsKilledAsItClearsUpAfterAnOperatorsRelease(String step) {
        var first = new Leader(step);
        leader = first;
        github.jobs.letRunnersTakeJobs(false);
        var job = github.jobs.queue("small", "");
        eventually().until(() -> !github.jobs.runnerNames().isEmpty());
        var unused = pool.send(RequestReleased.newBuilder()
                .setId("runners:" + github.jobs.runnerNames().iterator().next())
                .build());
        eventually().untilTrue(first.dead);
        github.jobs.complete(job, "canceled");
        nothingIsLeft();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "registration-token",
                "/sessions",
                "GET /queue",
                "acquirejobs",
                "DELETE /queue",
                "generatejitconfig"
            })
    void gitHubBreaksTheConnection(String path) {
        var struck = new AtomicBoolean();
        github.fault = call -> call.toString().contains(path) && !struck.getAndSet(true);
        leader = new Leader("");
        aJobRunsAndNothingIsLeft();
        assertThat(struck).isTrue();
    }
}
