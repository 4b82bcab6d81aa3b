package dev.podpool.runners.fleet;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiConnection.OfferedLabel;
import dev.podpool.runners.ci.CiException;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.ci.DemandFeed;
import dev.podpool.runners.ci.DemandFeed.DemandNews;
import dev.podpool.runners.ci.JobReport;
import dev.podpool.runners.fleet.RunnerOrder.AskForNode;
import dev.podpool.runners.fleet.RunnerOrder.AwaitRemoval;
import dev.podpool.runners.fleet.RunnerOrder.CloseRunner;
import dev.podpool.runners.fleet.RunnerOrder.NoteJob;
import dev.podpool.runners.fleet.RunnerOrder.RetireRunner;
import dev.podpool.runners.fleet.RunnerOrder.StartRunner;
import dev.podpool.runtime.Loop;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection at work. It tells each label's {@link RunnerSet} what happens, and carries out its orders. All of its
 * methods run on the door's loop, and whatever blocks has a thread of its own.
 */
public final class RunnerFleet {
    private static final Logger LOG = LoggerFactory.getLogger(RunnerFleet.class);
    private static final Duration RETRY = Duration.ofSeconds(1);

    /** What a fleet acts on. */
    public record FleetEdges(
            CiSystem system,
            RunnerPrograms programs,
            Function<SpecificRecord, CompletableFuture<Reply>> allocator,
            String publicKey) {}

    private final CiConnection connection;
    private final RunnerNames names;
    private final FleetEdges edges;
    private final CiSystem system;
    private final RunnerRequests requests;
    private final RunnerMetrics metrics;
    private final Loop loop;
    private final FleetThreads threads = new FleetThreads(RETRY);
    private final Map<String, RunnerSet> sets = new HashMap<>();
    private final RunnerTasks tasks;
    private final Map<String, String> feedTrouble = new HashMap<>();
    private final List<DemandFeed> feeds = new ArrayList<>();
    private boolean planDue;
    private boolean draining;
    private boolean closed;

    public RunnerFleet(CiConnection connection, RunnerNames names, FleetEdges edges, RunnerMetrics metrics, Loop loop) {
        this.connection = connection;
        this.names = names;
        this.edges = edges;
        this.system = edges.system();
        this.requests = new RunnerRequests(connection, edges.publicKey());
        this.metrics = metrics;
        this.loop = loop;
        tasks = new RunnerTasks(system, edges.programs(), threads, this::later);
        connection
                .labels()
                .forEach(
                        label -> sets.put(label.name(), new RunnerSet(label, system.countsRunningJobs(), names::next)));
    }

    /** @param known the open requests, and those that ended lately */
    public void start(Collection<RequestStatus> known) {
        List<JobReport> running = new ArrayList<>();
        Set<String> suspects = new HashSet<>();
        for (RequestStatus status : known) {
            names.runnerOf(status.getId()).ifPresent(runner -> {
                if (!RequestStates.isFinished(status.getState())) {
                    JobReport.fromMetadata(runner, status.getMetadata()).ifPresent(running::add);
                    status(status);
                } else if (status.getFulfilledAt() != null
                        && !status.getMetadata().containsKey(RunnerRequests.RESULT)) {
                    suspects.add(runner);
                }
            });
        }
        feeds.addAll(system.feeds(running));
        feeds.forEach(feed -> threads.start("runner-feed", () -> follow(feed)));
        threads.start("runner-sweep", () -> threads.insist(() -> sweep(system.registered(suspects)), LOG::debug));
    }

    /** Removes the registrations that an earlier leader did not live to. */
    private void sweep(Set<String> registered) {
        later(() -> registered.stream()
                .filter(runner -> setOf(runner).isEmpty())
                .forEach(runner -> tasks.clearUp(runner, true)));
    }

    private void follow(DemandFeed feed) throws InterruptedException {
        try (feed) {
            while (true) {
                threads.insist(
                        () -> {
                            DemandNews news = feed.next();
                            later(() -> hear(news));
                        },
                        why -> later(() -> feed.labels().forEach(label -> lose(label, why))));
            }
        } catch (InterruptedException | CiException e) {
            LOG.debug("No longer following {}", connection.title());
        }
    }

    private void hear(DemandNews news) {
        news.reports().forEach(job -> setOf(job.runner()).ifPresent(set -> set.report(job, Instant.now())));
        news.jobs().forEach((label, count) -> {
            set(label).demand(count);
            if (!"".equals(feedTrouble.put(label, ""))) {
                LOG.info("Serving label {} to {}", label, connection.title());
            }
        });
    }

    private void lose(String label, String why) {
        set(label).demand(null);
        if (!why.equals(feedTrouble.put(label, why))) {
            LOG.warn("Cannot serve label {} to {}, and will keep trying: {}", label, connection.title(), why);
        }
    }

    public void status(RequestStatus status) {
        names.runnerOf(status.getId()).ifPresent(runner -> {
            set(status.getLabels().get(0)).status(runner, status, Instant.now());
            if (status.getState() == RequestState.FULFILLED && status.getLeaseSeconds() != 0) {
                send(List.of(requests.liftLease(runner)), reply -> {});
            }
            planSoon();
        });
    }

    /** A label that has left the config may still have runners. */
    private RunnerSet set(String label) {
        return sets.computeIfAbsent(label, gone -> {
            var set = new RunnerSet(new OfferedLabel(label, 0, 0), system.countsRunningJobs(), names::next);
            set.drain();
            return set;
        });
    }

    private Optional<RunnerSet> setOf(String runner) {
        return sets.values().stream().filter(set -> set.has(runner)).findAny();
    }

    /** Runs a change on the loop, and plans after it. */
    private void later(Runnable change) {
        loop.execute(() -> {
            if (!closed) {
                change.run();
                planSoon();
            }
        });
    }

    /** One plan serves all the changes of a burst. */
    public void planSoon() {
        if (!planDue) {
            planDue = true;
            loop.execute(() -> {
                planDue = false;
                if (!closed) {
                    sets.forEach((label, set) -> set.plan(Instant.now()).forEach(order -> carryOut(order, label, set)));
                }
            });
        }
    }

    private void carryOut(RunnerOrder order, String label, RunnerSet set) {
        if (order instanceof AskForNode ask) {
            send(List.of(requests.ask(ask.runner(), label)), reply -> {
                if (reply.getOutcome() != Outcome.DONE) {
                    set.fail(ask.runner(), "its request was refused: " + reply.getMessage(), Instant.now());
                }
            });
        } else if (order instanceof StartRunner start) {
            tasks.start(start, label, set, () -> feeds.forEach(DemandFeed::hurry));
        } else if (order instanceof AwaitRemoval blind) {
            tasks.awaitRemoval(blind.runner(), set);
        } else if (order instanceof RetireRunner retire) {
            tasks.retire(retire, set);
        } else if (order instanceof NoteJob note) {
            send(List.of(requests.note(note.job().runner(), note.job().toMetadata())), reply -> {});
        } else if (order instanceof CloseRunner close) {
            close(close, label, set);
        }
    }

    private void close(CloseRunner order, String label, RunnerSet set) {
        if (order.problem() != null) {
            LOG.warn(
                    "Runner {} of label {} for {} failed: {}{}",
                    order.runner(),
                    label,
                    connection.title(),
                    order.problem(),
                    set.failing().isPresent() ? ". The label gets one runner at a time until one works" : "");
            metrics.countFailure(connection, label);
        }
        tasks.clearUp(order.runner(), order.maybeRegistered());
        send(requests.close(order), reply -> {
            if (reply.getOutcome() == Outcome.UNKNOWN) {
                set.forget(order.runner());
            }
        });
    }

    /** Sends commands one after the other, each until it is answered, and passes on the last one's reply. */
    private void send(List<SpecificRecord> commands, Consumer<Reply> then) {
        var unused = edges.allocator()
                .apply(commands.get(0))
                .whenComplete((reply, failure) -> later(() -> {
                    if (failure != null) {
                        loop.after(RETRY, () -> later(() -> send(commands, then)));
                    } else if (commands.size() > 1) {
                        send(commands.subList(1, commands.size()), then);
                    } else {
                        then.accept(reply);
                    }
                }));
    }

    public void measure() {
        sets.forEach((label, set) -> metrics.note(
                connection,
                label,
                set.states(),
                set.failing()
                        .map(why -> "its runners keep failing, the last because " + why)
                        .orElse(feedTrouble.getOrDefault(label, ""))));
    }

    /** The connection has left the config. Running jobs finish, and no runner is added. */
    public void drain() {
        draining = true;
        sets.values().forEach(RunnerSet::drain);
    }

    public boolean draining() {
        return draining;
    }

    /** Whether nothing is left but the feeds. */
    public boolean drained() {
        return draining && sets.values().stream().allMatch(RunnerSet::isEmpty) && threads.count() <= feeds.size();
    }

    public CiConnection connection() {
        return connection;
    }

    public boolean healthy() {
        return threads.healthy();
    }

    /** Lets go of everything. The runners go on, for the next leader to adopt. */
    public void close() {
        closed = true;
        threads.close();
    }
}
