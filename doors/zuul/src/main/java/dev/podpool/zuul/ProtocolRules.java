package dev.podpool.zuul;

import dev.podpool.client.RequestStates;
import dev.podpool.door.DoorCommands;
import dev.podpool.door.DoorKey;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.SealedCredential;
import dev.podpool.zuul.ZuulIds.Round;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;

/**
 * The protocol's rules: given what ZooKeeper and the allocator say of a job, the next step that brings them closer.
 * It looks at states and never at events, so a successor carries on from wherever a bridge stopped.
 *
 * <p>A node is given back when its record says {@code used}, or has been removed. Where only a missing lock or request
 * shows that Zuul is done, the record is removed first, by a transaction that fails if that is no longer so.
 */
final class ProtocolRules {

    static final int MAX_ROUNDS = 20;

    private final DoorKey key;
    private final String publicKey;
    private final String launcher;

    ProtocolRules(DoorKey key, String launcher) {
        this.key = key;
        this.publicKey = key.publicKey();
        this.launcher = launcher;
    }

    Optional<BridgeStep> next(JobSnapshot job, LauncherRoster launchers, Instant now) {
        ZuulRequest request = job.request();
        if (request != null && isOpen(request, job.lock())) {
            return job.lock().heldByOthers() ? Optional.empty() : serve(job, request, launchers, now);
        }
        return holds(job, now)
                .or(() -> giveBack(job))
                .<BridgeStep>map(BridgeStep.Send::new)
                .or(() -> tidy(job, launchers));
    }

    /** A pending request without a lock was left by a launcher that died. */
    private static boolean isOpen(ZuulRequest request, KazooLock lock) {
        return request.is(ZuulRequest.REQUESTED) || (request.is(ZuulRequest.PENDING) && !lock.heldByOthers());
    }

    private Optional<BridgeStep> serve(JobSnapshot job, ZuulRequest request, LauncherRoster launchers, Instant now) {
        RequestStatus status = job.status();
        if (status == null || RequestStates.isFinished(status.getState())) {
            return begin(job, request, launchers, now);
        }
        if (status.getState() == RequestState.FULFILLED) {
            return Optional.of(fulfil(job, request, status, launchers, now));
        }
        if (status.getState() == RequestState.LAUNCHING) {
            return job.lock().held()
                    ? Optional.empty()
                    : Optional.of(new BridgeStep.Claim(request.in(ZuulRequest.PENDING, now)));
        }
        LauncherRoster.Turn turn = launchers.turnFor(request);
        if (status.getMetadata().containsKey(ZuulRequest.WITHHELD_PROVIDER)
                && (turn == LauncherRoster.Turn.ASK || turn == LauncherRoster.Turn.DECLINE)) {
            // The next round asks in earnest.
            return Optional.of(new BridgeStep.Send(
                    RequestReleased.newBuilder().setId(status.getId()).build()));
        }
        if (request.relativePriority() != status.getRelativePriority()) {
            return Optional.of(
                    new BridgeStep.Send(new PriorityRevised(status.getId(), null, request.relativePriority(), null)));
        }
        return reopen(request, now);
    }

    private Optional<BridgeStep> begin(JobSnapshot job, ZuulRequest request, LauncherRoster launchers, Instant now) {
        RequestStatus last = job.status();
        int round = last == null ? 1 : Round.parse(last.getId()).orElseThrow().number() + 1;
        boolean failed = last != null && last.getState() == RequestState.FAILED && last.getFulfilledAt() == null;
        boolean hopeless = failed || job.refused() || round > MAX_ROUNDS;
        return switch (hopeless ? LauncherRoster.Turn.DECLINE : launchers.turnFor(request)) {
            case ASK ->
                Optional.of(new BridgeStep.Send(
                        request.toCommand(new Round(job.key(), round), launchers.providerFor(request), publicKey)));
            case HOLD_BACK ->
                Optional.of(new BridgeStep.Send(request.toHeldBack(
                        new Round(job.key(), round),
                        launchers.withheldFor(request).orElseThrow(),
                        publicKey)));
            case DECLINE ->
                Optional.of(launchers.decline(request, now))
                        .filter(declined -> !declined.equals(request))
                        .map(declined -> new BridgeStep.Answer(declined, List.of()));
            case LEAVE -> job.lock().held() ? reopen(request, now) : Optional.empty();
        };
    }

    /** Zuul revises a request, and another launcher may take it, only while it is requested and unlocked. */
    private static Optional<BridgeStep> reopen(ZuulRequest request, Instant now) {
        return request.is(ZuulRequest.PENDING)
                ? Optional.of(new BridgeStep.Answer(request.in(ZuulRequest.REQUESTED, now), List.of()))
                : Optional.empty();
    }

    /** Nodes that cannot be handed over go back, and the next round asks for others. */
    private BridgeStep fulfil(
            JobSnapshot job, ZuulRequest request, RequestStatus status, LauncherRoster launchers, Instant now) {
        var askAgain = new BridgeStep.Send(new RequestReleased(status.getId(), null, null));
        List<NodeRecord> records = new ArrayList<>();
        for (GrantedNode node : status.getNodes()) {
            SealedCredential sealed = node.getCredential();
            boolean nameTaken = job.gone().contains(node.getId()) || hasRecord(job, node.getId());
            if (sealed == null
                    || node.getLost() != null
                    || nameTaken
                    || launchers.withholds(node.getSite().getProvider())) {
                return askAgain;
            }
            try {
                records.add(NodeRecord.ready(node, status, key.open(sealed), launcher, now));
            } catch (IllegalArgumentException sealedToAnEarlierKey) {
                return askAgain;
            }
        }
        List<String> names = records.stream().map(NodeRecord::name).toList();
        return new BridgeStep.Answer(request.in(ZuulRequest.FULFILLED, now).with("nodes", names), records);
    }

    private static Optional<SpecificRecord> holds(JobSnapshot job, Instant now) {
        for (NodeRecord record : job.records()) {
            if (job.gone().contains(record.nodeId())) {
                continue;
            }
            boolean held = job.held().contains(record.nodeId());
            if (!held && record.is("hold")) {
                return Optional.of(record.toHold(now));
            }
            if (held && record.endsHold()) {
                return Optional.of(new NodeDeletionRequested(record.nodeId(), null, null));
            }
        }
        return Optional.empty();
    }

    private static Optional<SpecificRecord> giveBack(JobSnapshot job) {
        RequestStatus status = job.status();
        if (status == null || RequestStates.isFinished(status.getState())) {
            return Optional.empty();
        }
        if (job.elsewhere()) {
            return DoorCommands.windDown(status);
        }
        boolean needed = job.records().stream().anyMatch(record -> !record.is("used") && !record.is("hold"));
        if (!needed || RequestStates.isPending(status.getState())) {
            return Optional.of(new RequestReleased(status.getId(), null, null));
        }
        if (status.getLeaseSeconds() != 0) {
            return Optional.of(new LeaseRenewed(status.getId(), 0, null));
        }
        return status.getNodes().stream()
                .filter(node -> node.getLost() == null)
                .map(GrantedNode::getId)
                .filter(id -> !job.gone().contains(id) && !job.held().contains(id))
                .filter(id -> !hasRecord(job, id))
                .findFirst()
                .map(id -> new NodeDeletionRequested(id, null, null));
    }

    private static boolean hasRecord(JobSnapshot job, String nodeId) {
        return job.records().stream().anyMatch(record -> record.nodeId().equals(nodeId));
    }

    private static Optional<BridgeStep> tidy(JobSnapshot job, LauncherRoster launchers) {
        List<NodeRecord> over = job.records().stream()
                .filter(record -> !record.lock().others())
                .filter(record -> record.isOver(job.request() != null)
                        || (record.is("hold") && job.gone().contains(record.nodeId())))
                .toList();
        if (!over.isEmpty()) {
            return Optional.of(new BridgeStep.Remove(over));
        }
        boolean oursToSweep = job.status() != null || launchers.theirs().isEmpty();
        boolean debris =
                job.request() == null && job.lock().exists() && !job.lock().others() && oursToSweep;
        return job.lock().held() || debris ? Optional.of(new BridgeStep.Unlock()) : Optional.empty();
    }
}
