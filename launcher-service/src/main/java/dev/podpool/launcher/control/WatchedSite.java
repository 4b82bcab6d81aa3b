package dev.podpool.launcher.control;

import dev.podpool.events.Site;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.kubernetes.PartWatcher;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.NodePart;
import dev.podpool.launcher.rules.Verdict;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A site, or all the sites that one set of watches covers. It brings what they see to the loop, which alone touches its fields. */
final class WatchedSite implements PartWatcher.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedSite.class);

    /** @param namespace null where each node has its own */
    record Key(
            String installation,
            @Nullable String context,
            SiteDriver driver,
            @Nullable String namespace) {
        static Key of(String installation, Site site) {
            SiteDriver driver = SiteDriver.of(site);
            return new Key(installation, site.getContext(), driver, driver.sharesNamespace() ? site.getPool() : null);
        }
    }

    final Key key;
    final StepRunner runner;
    final PartWatcher watcher;
    final Set<Site> sites = new LinkedHashSet<>();

    /** The nodes that wait for the watches to catch up. */
    final Set<TrackedNode> waiting = new LinkedHashSet<>();

    /** The nodes that a full quota has refused, the oldest first. */
    final Set<TrackedNode> overQuota = new LinkedHashSet<>();

    boolean watching;

    private final Launcher launcher;
    private final CompletableFuture<Void> firstCaughtUp = new CompletableFuture<>();
    private volatile boolean complained;

    WatchedSite(Key key, StepRunner runner, Launcher launcher) {
        this.key = key;
        this.runner = runner;
        this.launcher = launcher;
        watcher = new PartWatcher(runner.api, key.installation(), key.driver(), key.namespace(), this);
    }

    /** Runs a task, on any thread, once the cluster has answered. */
    void whenWatching(Runnable task) {
        var unused = firstCaughtUp.thenRun(task);
    }

    /** The site that would have put a node there, or failing that any other, which serves to delete it. */
    Site siteOf(NodePart part) {
        return sites.stream()
                .filter(site -> key.driver()
                        .namespace(site, part.nodeId(), key.installation())
                        .equals(part.namespace()))
                .findFirst()
                .orElse(sites.iterator().next());
    }

    /** On OpenShift the account has rights only inside its projects, so each needs watches of its own. */
    PartWatcher watchProject(String project) {
        return new PartWatcher(runner.api, key.installation(), key.driver(), project, this).start();
    }

    @Override
    public void seen(NodePart part) {
        launcher.post(() -> launcher.seen(this, part));
    }

    @Override
    public void gone(NodePart part) {
        launcher.post(() -> launcher.gone(this, part));
    }

    @Override
    public void warned(ObjectNames.Origin origin, Verdict verdict) {
        launcher.post(() -> launcher.warned(key.installation(), origin, verdict));
    }

    @Override
    public void caughtUp() {
        launcher.post(() -> launcher.caughtUp(this));
        firstCaughtUp.complete(null);
    }

    @Override
    public void cannotStart(CallRefusal refusal) {
        launcher.post(() -> {
            if (!watching && !complained) {
                complained = true;
                Site site = sites.iterator().next();
                LOG.warn("Cannot watch pool {}/{}: {}", site.getProvider(), site.getPool(), refusal.message());
            }
            launcher.cannotWatch(this, refusal);
        });
    }
}
