package dev.podpool.launcher.control;

import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.kubernetes.PartWatcher;
import dev.podpool.launcher.rules.NodeKnowledge;
import dev.podpool.launcher.rules.NodePart;
import dev.podpool.launcher.rules.QuotaMessages;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node that has a live record, or parts in a cluster. */
final class TrackedNode {
    private static final int LONGEST_REASON = 2000;

    private static final Duration ANSWER_TIME = Duration.ofSeconds(20);

    final String id;
    final NodeKnowledge known = new NodeKnowledge();

    /** The site of its record or, without a record, the site where it was seen. */
    WatchedSite place;

    /** One step's calls are in flight. Nothing else is done until they end, so a delete never overtakes a create. */
    boolean busy;

    @Nullable
    NodeStatus reported;

    Instant reportedAt = Instant.EPOCH;

    /** The API server has confirmed the parts that have no record, since a watch last spoke of them. */
    boolean confirmedStray;

    final Alarm alarm;

    /** Where a part was last seen that no record explains. */
    private WatchedSite foreignPlace;

    private @Nullable PartWatcher project;

    TrackedNode(String id, WatchedSite place, Alarm alarm) {
        this.alarm = alarm;
        this.id = id;
        this.place = place;
        foreignPlace = place;
    }

    /** @param subjects the parts that the status is about, if they are not just the record's own */
    NodeStatus status(NodePhase phase, String reason, List<NodePart> subjects) {
        Node node = known.node();
        var status = new NodeStatus();
        status.setNodeId(id);
        status.setPhase(phase);
        status.setReason(reason.substring(0, Math.min(reason.length(), LONGEST_REASON)));
        NodePart part;
        if (node == null || phase == NodePhase.TAKEN) {
            part = subjects.stream()
                    .filter(found -> found.is(NodePart.Kind.POD))
                    .findFirst()
                    .orElse(subjects.get(0));
            status.setAttempt(Math.max(1, part.attempt()));
            status.setNamespace(part.namespace());
            status.setSite((known.observed.isOwn(part) && node != null ? place : foreignPlace).siteOf(part));
            status.setRun(part.marks().run());
        } else {
            part = known.main();
            status.setAttempt(node.getAttempt());
            status.setNamespace(part == null ? SiteDriver.namespaceOf(node) : part.namespace());
            status.setCredential(phase == NodePhase.READY ? known.progress.credential() : null);
            status.setRun(node.getRun());
            if (node.getState() == NodeState.LAUNCHING) {
                status.setResources(known.progress.reserved());
                status.setQuota(
                        phase == NodePhase.STARTING && !known.retries.doubtsQuota()
                                ? QuotaMessages.read(reason).orElse(null)
                                : null);
            }
        }
        status.setDoubtedIn(node == null ? null : node.getDoubtedIn());
        if (part != null && part.is(NodePart.Kind.POD)) {
            status.setPod(part.name());
            status.setHost(part.host());
            if (part.job() != null) {
                status.setContainer(part.job().name());
                status.setRestarts(part.job().restarts());
            }
        }
        return status;
    }

    /** Takes a part that a watch shows. */
    void saw(WatchedSite source, NodePart part, Instant now) {
        known.saw(part, now);
        confirmedStray = false;
        if (known.node() == null || !known.observed.isOwn(part)) {
            foreignPlace = source;
        }
    }

    /** Two contexts may reach one cluster. Their watches lag differently, so only the node's own is believed. */
    boolean heeds(WatchedSite source, NodePart part) {
        return source == place || known.node() == null || !place.watching || !known.observed.isOwn(part);
    }

    /** Whether a status repeats the last one. Within a phase, only a reason to wait or a credential counts as new. */
    boolean repeats(NodeStatus status) {
        boolean ending = status.getPhase() != NodePhase.STARTING && status.getPhase() != NodePhase.READY;
        return reported != null && (ending ? reported.getPhase() == status.getPhase() : reported.equals(status));
    }

    /**
     * Whether the last report should have changed the record by now. The allocator may have refused it, or Kafka may have
     * lost it. The rules give a report only while the record calls for one, and the periodic comparison asks them again.
     */
    boolean isIgnored(Instant now) {
        Node node = known.node();
        boolean onlyInforms = reported != null
                && node != null
                && (reported.getPhase() == NodePhase.STARTING
                        || (reported.getPhase() == NodePhase.STUCK && node.getStuck()));
        return !onlyInforms && now.isAfter(reportedAt.plus(ANSWER_TIME));
    }

    /** Watches the inside of the node's OpenShift project for as long as it has one with a pod to look after. */
    void followProject() {
        Node node = known.node();
        NodePart namespace =
                node != null && node.getKind() == NodeKind.POD ? known.find(NodePart.Kind.NAMESPACE) : null;
        if (namespace != null && project == null) {
            project = place.watchProject(namespace.name());
        } else if (namespace == null) {
            closeProject();
        }
    }

    void closeProject() {
        if (project != null) {
            project.close();
            project = null;
        }
    }
}
