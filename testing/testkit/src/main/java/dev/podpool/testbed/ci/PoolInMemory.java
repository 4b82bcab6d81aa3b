package dev.podpool.testbed.ci;

import dev.podpool.client.Commands;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.runners.ci.CiSystem.Enrolment;
import dev.podpool.runners.fleet.RunnerPrograms;
import dev.podpool.testbed.ci.StandInJobs.StandInJob;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;

/** An allocator that has a node for every request at once, and runners in those nodes that are only threads. */
public final class PoolInMemory implements RunnerPrograms {
    private final StandInJobs jobs;
    private final Map<String, RequestStatus> statuses = new HashMap<>();
    private final Map<String, Thread> programs = new ConcurrentHashMap<>();
    private Consumer<RequestStatus> listener = status -> {};

    public PoolInMemory(StandInJobs jobs) {
        this.jobs = jobs;
    }

    /** Returns the statuses so far, and passes on the later ones. */
    public synchronized List<RequestStatus> follow(Consumer<RequestStatus> changes) {
        listener = changes;
        return List.copyOf(statuses.values());
    }

    public synchronized boolean knowsAJob() {
        return statuses.values().stream()
                .anyMatch(status -> status.getMetadata().containsKey("job_id"));
    }

    public synchronized long nodesInUse() {
        return statuses.values().stream()
                .filter(status -> status.getState() == RequestState.FULFILLED)
                .count();
    }

    public synchronized CompletableFuture<Reply> send(SpecificRecord command) {
        String id = Commands.keyOf(command);
        RequestStatus before = statuses.get(id);
        if (before == null && !(command instanceof NodesRequested)) {
            return CompletableFuture.completedFuture(
                    Reply.newBuilder().setOutcome(Outcome.UNKNOWN).build());
        }
        var node = new GrantedNode();
        node.setId(id);
        var status = new RequestStatus();
        status.setId(id);
        status.setNodes(List.of(node));
        status.setFulfilledAt(Instant.EPOCH);
        status.setLabels(before == null ? ((NodesRequested) command).getLabels() : before.getLabels());
        status.setState(before == null ? RequestState.FULFILLED : before.getState());
        status.setMetadata(new HashMap<>(before == null ? Map.of() : before.getMetadata()));
        if (command instanceof MetadataAdded facts) {
            status.getMetadata().putAll(facts.getMetadata());
        } else if (command instanceof RequestReleased) {
            status.setState(RequestState.RELEASED);
            Optional.ofNullable(programs.get(id)).ifPresent(Thread::interrupt);
        }
        statuses.put(id, status);
        listener.accept(status);
        return CompletableFuture.completedFuture(
                Reply.newBuilder().setOutcome(Outcome.DONE).build());
    }

    @Override
    public boolean wasStarted(String nodeId) {
        return programs.containsKey(nodeId);
    }

    @Override
    public void start(String nodeId, Enrolment enrolment) {
        programs.computeIfAbsent(nodeId, same -> {
            var program = new Thread(() -> run(enrolment.secret().strip()), "stand-in-runner");
            program.setDaemon(true);
            program.start();
            return program;
        });
    }

    /** A job lasts until the test completes it, and fails if its node is released first. */
    private void run(String secret) {
        try {
            Optional<StandInJob> job = jobs.take(secret);
            if (job.isPresent()) {
                job.get().awaitEnd();
            }
        } catch (InterruptedException released) {
            jobs.finish(secret, "failed");
        }
    }

    @Override
    public ProgramEnd await(String nodeId) throws InterruptedException {
        programs.getOrDefault(nodeId, new Thread()).join();
        return new ProgramEnd(true, "ended with 0");
    }

    @Override
    public void askToStop(String nodeId) {
        throw new IllegalStateException("GitHub's runner would cancel its job");
    }
}
