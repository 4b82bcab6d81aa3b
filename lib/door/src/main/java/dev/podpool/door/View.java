package dev.podpool.door;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigExamined;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * The unfinished requests, the nodes that exist, capacity and the config. One thread feeds it and any may read it.
 * What has ended is dropped, so its size follows the pool's and not the history's.
 */
public final class View implements Follower.Listener {
    static final List<Topic> TOPICS =
            List.of(Topic.REQUEST_STATUS, Topic.NODES, Topic.CAPACITY, Topic.CONFIG, Topic.FINDINGS);
    private static final int RECENT = 1_000;

    /** Metadata can make a status a hundred times its usual size. */
    private static final int RECENT_CHARACTERS = 4 << 20;

    /** Hears of each change on the feeding thread. {@code before} is null for what is new. */
    public interface Observer {
        default void requestChanged(@Nullable RequestStatus before, RequestStatus after) {}

        default void nodeChanged(@Nullable Node before, Node after) {}

        default void capacityChanged(@Nullable Capacity before, Capacity after) {}

        default void configChanged(ConfigInForce config) {}
    }

    private record Waiter(Predicate<RequestStatus> until, CompletableFuture<RequestStatus> result) {}

    private final Map<String, RequestStatus> requests = new ConcurrentHashMap<>();
    private final Map<String, Node> nodes = new ConcurrentSkipListMap<>();
    private final Map<String, Capacity> capacity = new ConcurrentSkipListMap<>();
    private final Map<String, String> requestOfAlias = new HashMap<>();
    private final Map<String, String> nodeOfAlias = new ConcurrentHashMap<>();
    private final List<Observer> observers = new CopyOnWriteArrayList<>();
    private final AtomicLong changes = new AtomicLong();
    private volatile @Nullable ConfigInForce config;
    private volatile @Nullable ConfigExamined examination;

    /** The last statuses that ended a request or came in a reply, oldest first. */
    private final Map<String, RequestStatus> recent = new LinkedHashMap<>();

    private long recentCharacters;

    private final Map<String, List<Waiter>> waiters = new HashMap<>();

    @Override
    public void on(Topic topic, String key, @Nullable SpecificRecord event) {
        if (event instanceof RequestStatus status) {
            onStatus(status);
        } else if (event instanceof Node node) {
            onNode(node);
        } else if (event instanceof Capacity fullness) {
            Capacity before = capacity.put(key, fullness);
            observers.forEach(observer -> observer.capacityChanged(before, fullness));
        } else if (event instanceof ConfigInForce inForce) {
            config = inForce;
            observers.forEach(observer -> observer.configChanged(inForce));
        } else if (event instanceof ConfigExamined examined) {
            examination = examined;
        } else if (event == null) {
            onTombstone(topic, key);
        }
        changes.incrementAndGet();
    }

    private void onStatus(RequestStatus status) {
        RequestStatus before;
        List<Waiter> waiting;
        synchronized (this) {
            if (RequestStates.isFinished(status.getState())) {
                remember(status);
                before = requests.remove(status.getId());
            } else {
                before = requests.put(status.getId(), status);
            }
            noteAlias(status);
            waiting = List.copyOf(waiters.getOrDefault(status.getId(), List.of()));
        }
        observers.forEach(observer -> observer.requestChanged(before, status));
        waiting.stream().filter(waiter -> waiter.until().test(status)).forEach(waiter -> waiter.result()
                .complete(status));
    }

    /** A CI system may use a name again, which then means the newest request. */
    private void noteAlias(RequestStatus status) {
        String alias = Doors.requestAlias(status.getId());
        if (alias != null) {
            requestOfAlias.merge(
                    alias,
                    status.getId(),
                    (known, heard) -> request(known)
                                    .filter(other -> other.getCreatedAt().isAfter(status.getCreatedAt()))
                                    .isPresent()
                            ? known
                            : heard);
        }
    }

    private void forgetAlias(String requestId) {
        if (!requests.containsKey(requestId)) {
            requestOfAlias.remove(Doors.requestAlias(requestId), requestId);
        }
    }

    private void reindex(@Nullable Node before, @Nullable Node after) {
        String stale = before == null ? null : Doors.nodeAlias(before.getId(), before.getRequestId());
        String alias = after == null ? null : Doors.nodeAlias(after.getId(), after.getRequestId());
        if (stale != null && !stale.equals(alias)) {
            nodeOfAlias.remove(stale);
        }
        if (after != null && alias != null) {
            nodeOfAlias.put(alias, after.getId());
        }
    }

    private void onNode(Node node) {
        // The pod's spec is most of a launching node's size, and only the launcher reads it.
        node.setLaunch(null);
        Node before = node.getState() == NodeState.DELETED ? nodes.remove(node.getId()) : nodes.put(node.getId(), node);
        reindex(before, nodes.get(node.getId()));
        observers.forEach(observer -> observer.nodeChanged(before, node));
    }

    private synchronized void onTombstone(Topic topic, String key) {
        switch (topic) {
            case NODES -> reindex(nodes.remove(key), null);
            case CAPACITY -> capacity.remove(key);
            case REQUEST_STATUS -> {
                requests.remove(key);
                forgetRecent(key);
                forgetAlias(key);
            }
            default -> {}
        }
    }

    /** Takes a status that may be ahead of the topic, so that whoever caused it reads nothing older afterwards. */
    public synchronized void remember(RequestStatus status) {
        RequestStatus known = forgetRecent(status.getId());
        RequestStatus kept = known == null ? status : newer(known, status);
        recent.put(status.getId(), kept);
        recentCharacters += characters(kept);
        while (recent.size() > RECENT || recentCharacters > RECENT_CHARACTERS) {
            String oldest = recent.keySet().iterator().next();
            forgetRecent(oldest);
            forgetAlias(oldest);
        }
    }

    private @Nullable RequestStatus forgetRecent(String id) {
        RequestStatus status = recent.remove(id);
        recentCharacters -= status == null ? 0 : characters(status);
        return status;
    }

    private static int characters(RequestStatus status) {
        return status.getLabels().stream().mapToInt(String::length).sum()
                + status.getMetadata().entrySet().stream()
                        .mapToInt(entry ->
                                entry.getKey().length() + entry.getValue().length())
                        .sum();
    }

    /** A request's own id, given that or the alias that a door shows for one that is open or has just ended. */
    public synchronized String requestId(String idOrAlias) {
        return request(idOrAlias).isPresent() ? idOrAlias : requestOfAlias.getOrDefault(idOrAlias, idOrAlias);
    }

    /** A node's own id, given that or the alias that a door shows. */
    public String nodeId(String idOrAlias) {
        return nodeOfAlias.getOrDefault(idOrAlias, idOrAlias);
    }

    /** Empty does not mean that there is no such request: one that ended long ago is known only to the allocator. */
    public synchronized Optional<RequestStatus> request(String id) {
        RequestStatus live = requests.get(id);
        Optional<RequestStatus> remembered = Optional.ofNullable(recent.get(id));
        return live == null
                ? remembered.filter(status -> RequestStates.isFinished(status.getState()))
                : remembered.map(status -> newer(live, status)).or(() -> Optional.of(live));
    }

    /** Completes with the first status from {@code known} on that passes, or with the latest when time is up. Completing it from outside ends the wait. */
    public synchronized CompletableFuture<RequestStatus> await(
            RequestStatus known, Predicate<RequestStatus> until, Duration patience) {
        RequestStatus latest = latest(known);
        if (patience.isZero() || until.test(latest)) {
            return CompletableFuture.completedFuture(latest);
        }
        var waiter = new Waiter(until.and(status -> newer(latest, status).equals(status)), new CompletableFuture<>());
        waiters.computeIfAbsent(known.getId(), id -> new ArrayList<>()).add(waiter);
        CompletableFuture<RequestStatus> answer = waiter.result()
                .completeOnTimeout(latest, patience.toMillis(), TimeUnit.MILLISECONDS)
                .thenApply(status -> stopWaiting(waiter, status))
                .copy();
        var unused = answer.whenComplete((status, failure) -> waiter.result().complete(latest));
        return answer;
    }

    private synchronized RequestStatus stopWaiting(Waiter waiter, RequestStatus status) {
        waiters.computeIfPresent(status.getId(), (id, all) -> all.remove(waiter) && all.isEmpty() ? null : all);
        return latest(status);
    }

    private RequestStatus latest(RequestStatus known) {
        return request(known.getId()).map(status -> newer(known, status)).orElse(known);
    }

    /** An id may be used again long after its request ended, and revisions then start over. */
    private static RequestStatus newer(RequestStatus first, RequestStatus second) {
        int byBirth = first.getCreatedAt().compareTo(second.getCreatedAt());
        return byBirth > 0 || (byBirth == 0 && first.getRevision() > second.getRevision()) ? first : second;
    }

    /** The unfinished ones, in no order. */
    public Collection<RequestStatus> requests() {
        return Collections.unmodifiableCollection(requests.values());
    }

    public synchronized List<RequestStatus> recentlyFinished() {
        return recent.values().stream()
                .filter(status -> RequestStates.isFinished(status.getState()))
                .toList();
    }

    /** Those that are not yet deleted, by id. */
    public Collection<Node> nodes() {
        return Collections.unmodifiableCollection(nodes.values());
    }

    public Optional<Node> node(String id) {
        return Optional.ofNullable(nodes.get(id));
    }

    public Collection<Capacity> capacity() {
        return Collections.unmodifiableCollection(capacity.values());
    }

    public Optional<ConfigInForce> config() {
        return Optional.ofNullable(config);
    }

    /** What the reconciler last found when it tried a config on the clusters. */
    public Optional<ConfigExamined> examination() {
        return Optional.ofNullable(examination);
    }

    /** A number that grows whenever anything changes. */
    public long changes() {
        return changes.get();
    }

    public void observe(Observer observer) {
        observers.add(observer);
    }
}
