package dev.podpool.request.overview;

import static java.util.stream.Collectors.toMap;

import dev.podpool.api.EnumNames;
import dev.podpool.api.NodeInfo;
import dev.podpool.api.Overview;
import dev.podpool.api.Overview.DoorLoad;
import dev.podpool.api.Overview.Examination;
import dev.podpool.api.Overview.FindingInfo;
import dev.podpool.api.Overview.Page;
import dev.podpool.api.RequestInfo;
import dev.podpool.client.RequestStates;
import dev.podpool.door.ApiViews;
import dev.podpool.door.Door;
import dev.podpool.door.Doors;
import dev.podpool.door.View;
import dev.podpool.events.ConfigExamined;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.LineAsked;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.PlaceInLine;
import dev.podpool.events.RequestStatus;
import dev.podpool.kubernetes.Finding;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.Listings;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One pass over what a caller may see. With the allocator's answer to its {@link #question}, it gives an overview. */
public final class OverviewScan {
    private static final int MAX_FINISHED = 200;
    private static final int METADATA_CHARACTERS = 1_200;

    private static final Comparator<Node> BY_INTEREST = Comparator.comparing(OverviewScan::needsAttention)
            .thenComparing(Node::getId)
            .reversed();

    /**
     * What only the allocator knows.
     *
     * @param named the request whose id is the filter, however long ago it ended
     */
    public record Answers(List<PlaceInLine> line, Optional<RequestStatus> named) {}

    private final View view;
    private final Caller caller;
    private final SearchWords words;
    private final int limit;
    private final QueueRows queue;
    private final Shortlist<Node> nodes;
    private final Map<Enum<?>, Long> requestCounts = new HashMap<>();
    private final Map<Enum<?>, Long> nodeCounts = new HashMap<>();
    private final Map<String, DoorLoad> doors = new TreeMap<>();

    public OverviewScan(View view, Caller caller, SearchWords words, int limit) {
        this.view = view;
        this.caller = caller;
        this.words = words;
        this.limit = limit;
        queue = new QueueRows(limit);
        nodes = new Shortlist<>(BY_INTEREST, limit);
        view.requests().stream()
                .filter(status -> caller.owns(status.getTenant()))
                .forEach(this::add);
        view.nodes().stream().filter(node -> caller.owns(node.getTenant())).forEach(this::add);
    }

    private void add(RequestStatus status) {
        boolean pending = RequestStates.isPending(status.getState());
        requestCounts.merge(status.getState(), 1L, Long::sum);
        if (pending) {
            queue.add(status, words.passAll() || words.pass(status));
        }
        Doors.of(status.getId())
                .map(Door::name)
                .ifPresent(door -> doors.merge(
                        door,
                        new DoorLoad(door, pending ? 1 : 0, pending ? 0 : 1),
                        (sum, one) ->
                                new DoorLoad(door, sum.waiting() + one.waiting(), sum.running() + one.running())));
    }

    private void add(Node node) {
        nodeCounts.merge(node.getState(), 1L, Long::sum);
        if (words.passAll() || words.pass(node, requestOf(node).orElse(null))) {
            nodes.add(node);
        }
    }

    /** Empty if nothing that is shown waits. */
    public Optional<LineAsked> question() {
        return queue.question(caller.tenant());
    }

    /** @param answers null if Kafka or the allocator is out of reach */
    public Overview overview(@Nullable Answers answers, List<Finding> conditions) {
        List<PlaceInLine> line = answers == null ? List.of() : answers.line();
        List<RequestStatus> finished = finished(answers == null ? Optional.empty() : answers.named());
        Optional<ConfigInForce> config = view.config();
        return new Overview(
                Instant.now(),
                caller.name(),
                caller.admin(),
                answers != null,
                words.text(),
                config.map(ConfigInForce::getVersion).orElse(0L),
                config.map(inForce -> inForce.getConfig().getMaxHoldAgeSeconds())
                        .orElse(0),
                new Listings(view, caller).capacity(),
                byName(requestCounts),
                byName(nodeCounts),
                new Page<>(
                        queue.total(),
                        queue.rows(line, view).stream().map(OverviewScan::row).toList()),
                line.stream().collect(toMap(PlaceInLine::getId, PlaceInLine::getPlace)),
                new Page<>(nodes.total(), nodes.first().stream().map(this::row).toList()),
                finished.stream().limit(limit).map(OverviewScan::row).toList(),
                finished.size(),
                List.copyOf(doors.values()),
                conditions.stream()
                        .filter(finding -> caller.admin())
                        .map(OverviewScan::info)
                        .toList(),
                view.examination()
                        .filter(examined -> caller.admin())
                        .map(OverviewScan::info)
                        .orElse(null));
    }

    private List<RequestStatus> finished(Optional<RequestStatus> named) {
        Stream<RequestStatus> recent = view.recentlyFinished().stream()
                .filter(status -> caller.owns(status.getTenant()) && words.pass(status))
                .sorted(Comparator.comparing(RequestStatus::getUpdatedAt).reversed());
        return Stream.concat(named.stream().filter(status -> RequestStates.isFinished(status.getState())), recent)
                .distinct()
                .limit(MAX_FINISHED)
                .toList();
    }

    /** An id may be used again by another tenant while a node of its first request is still held. */
    private Optional<RequestStatus> requestOf(Node node) {
        return Optional.ofNullable(node.getRequestId()).flatMap(view::request).filter(status -> status.getTenant()
                .equals(node.getTenant()));
    }

    private static RequestInfo row(RequestStatus status) {
        return ApiViews.request(brief(status));
    }

    private NodeInfo row(Node node) {
        return ApiViews.node(node, requestOf(node).map(OverviewScan::brief));
    }

    /** A request may have 72 KiB of metadata, which no row needs twice a second. The link to its job comes first. */
    private static RequestStatus brief(RequestStatus status) {
        Map<String, String> kept = new HashMap<>();
        int room = METADATA_CHARACTERS;
        for (var fact : status.getMetadata().entrySet().stream()
                .sorted(Comparator.comparing(entry -> !entry.getKey().equals("url")))
                .toList()) {
            int size = fact.getKey().length() + fact.getValue().length();
            if (size <= room) {
                kept.put(fact.getKey(), fact.getValue());
                room -= size;
            }
        }
        return kept.size() == status.getMetadata().size()
                ? status
                : RequestStatus.newBuilder(status).setMetadata(kept).build();
    }

    private static boolean needsAttention(Node node) {
        return node.getStuck() || node.getState() == NodeState.HELD || node.getState() == NodeState.STRAY;
    }

    private static Map<String, Long> byName(Map<Enum<?>, Long> counts) {
        return counts.entrySet().stream().collect(toMap(count -> EnumNames.of(count.getKey()), Map.Entry::getValue));
    }

    private static FindingInfo info(Finding finding) {
        return new FindingInfo(EnumNames.of(finding.level()), finding.subject(), finding.message(), finding.cure());
    }

    private static Examination info(ConfigExamined examined) {
        return new Examination(
                examined.getVersion(),
                examined.getTime(),
                examined.getFindings().stream()
                        .map(found -> new FindingInfo(
                                found.getLevel(), found.getSubject(), found.getMessage(), found.getCure()))
                        .toList());
    }
}
