package dev.podpool.launcher.control;

import static java.util.Objects.requireNonNullElse;

import dev.podpool.launcher.rules.NodePart;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Finds the warm pods whose secrets, config maps or variables have changed. Only the loop's thread uses it. */
final class StaleInputs {
    /** It asks rather than watches, since the client's watches would bring each secret's content. */
    static final Duration PERIOD = Duration.ofSeconds(2);

    private final Executor loop;
    private final Consumer<TrackedNode> onStale;
    private final Set<WatchedSite> asking = new HashSet<>();

    StaleInputs(Executor loop, Consumer<TrackedNode> onStale) {
        this.loop = loop;
        this.onStale = onStale;
    }

    /** Asks once for each input, however many pods read it. */
    void look(Collection<TrackedNode> nodes) {
        Map<WatchedSite, Map<TrackedNode, Map<String, String>>> bySite = new HashMap<>();
        for (TrackedNode tracked : nodes) {
            NodePart pod = tracked.known.isWarm() ? tracked.known.main() : null;
            if (pod != null && !pod.marks().inputs().isEmpty() && !asking.contains(tracked.place)) {
                bySite.computeIfAbsent(tracked.place, site -> new HashMap<>())
                        .put(tracked, pod.marks().inputs());
            }
        }
        bySite.forEach(this::ask);
    }

    private void ask(WatchedSite site, Map<TrackedNode, Map<String, String>> madeFrom) {
        asking.add(site);
        Set<String> inputs = madeFrom.values().stream()
                .flatMap(versions -> versions.keySet().stream())
                .collect(Collectors.toSet());
        var unused = site.runner
                .inputs
                .versions(requireNonNullElse(site.key.namespace(), ""), inputs)
                .thenAcceptAsync(
                        current -> {
                            asking.remove(site);
                            madeFrom.forEach((tracked, versions) -> versions.forEach((input, version) -> {
                                if (!current.getOrDefault(input, version).equals(version)) {
                                    tracked.known.observed.inputChanged(input);
                                    onStale.accept(tracked);
                                }
                            }));
                        },
                        loop);
    }
}
