package dev.podpool.launcher.control;

import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Site;
import dev.podpool.events.Template;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.kubernetes.OtherInstallations;
import dev.podpool.launcher.kubernetes.CallRefusedException;
import dev.podpool.launcher.rules.CallRefusal;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sites that are watched: those of the config, and any other for as long as a node is there. */
final class WatchedSites {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedSites.class);

    /** What a cluster's admission and policies were like is remembered for five minutes. */
    private static final int TIDYINGS_PER_MEMORY = 10;

    private final Launcher launcher;
    private final Contexts contexts;
    private final int calls;
    private final Map<String, String> environment;
    private int tidyings;
    private final MeterRegistry meters;
    private final Map<Optional<String>, StepRunner> runners = new HashMap<>();
    private final Map<WatchedSite.Key, WatchedSite> places = new HashMap<>();
    private final Set<WatchedSite> configured = new HashSet<>();
    private final Set<Site> surveyed = new HashSet<>();

    WatchedSites(
            Launcher launcher, Contexts contexts, int calls, Map<String, String> environment, MeterRegistry meters) {
        this.environment = environment;
        this.launcher = launcher;
        this.contexts = contexts;
        this.calls = calls;
        this.meters = meters;
    }

    WatchedSite of(String installation, Site site) {
        var key = WatchedSite.Key.of(installation, site);
        WatchedSite place = places.get(key);
        if (place == null) {
            StepRunner runner = runners.computeIfAbsent(
                    Optional.ofNullable(site.getContext()),
                    context -> new StepRunner(
                            site.getContext(),
                            contexts,
                            calls,
                            environment,
                            meters,
                            () -> launcher.post(launcher::cordoned)));
            place = new WatchedSite(key, runner, launcher);
            places.put(key, place);
            place.watcher.start();
        }
        place.sites.add(site);
        return place;
    }

    /** Connects ahead of the first request, and finds out whether jobs can have credentials. */
    void configure(ConfigInForce inForce) {
        configured.clear();
        for (Provider provider : inForce.getConfig().getProviders()) {
            for (Pool pool : provider.getPools()) {
                var site = new Site(provider.getName(), pool.getName(), provider.getDriver(), provider.getContext());
                WatchedSite place = of(inForce.getInstallation(), site);
                configured.add(place);
                if (surveyed.add(site)) {
                    place.whenWatching(() -> nameLeftovers(place, provider, pool));
                }
                if (provider.getSharedCredentials() == null) {
                    checkRights(place, site, pool);
                }
            }
        }
    }

    private static void nameLeftovers(WatchedSite place, Provider provider, Pool pool) {
        String own = place.key.installation();
        var unused = place.runner
                .api
                .call("GET", OtherInstallations.listing(provider, pool, own), null)
                .thenAccept(listing -> OtherInstallations.in(listing, provider, pool, own)
                        .forEach(found ->
                                LOG.warn("The {} {}. Cure: {}", found.subject(), found.message(), found.cure())));
    }

    private static void checkRights(WatchedSite place, Site site, Pool pool) {
        pool.getTemplates().stream().map(Template::getKind).distinct().forEach(kind -> {
            var unused = place.runner.credentials.checkRights(site, kind).whenComplete((allowed, failure) -> {
                CallRefusal refusal = failure == null ? null : CallRefusedException.refusal(failure);
                if (refusal != null && refusal.is(CallRefusal.Kind.INVALID)) {
                    LOG.warn("Pool {}/{}: {}", site.getProvider(), site.getPool(), refusal.message());
                }
            });
        });
    }

    List<WatchedSite> all() {
        return List.copyOf(places.values());
    }

    void tidy(Set<WatchedSite> inUse) {
        if (++tidyings % TIDYINGS_PER_MEMORY == 0) {
            runners.values().forEach(StepRunner::forget);
        }
        places.values().removeIf(place -> {
            if (configured.contains(place)
                    || inUse.contains(place)
                    || place.watcher.parts().findAny().isPresent()) {
                place.watcher.relistProjects();
                return false;
            }
            place.watcher.close();
            return true;
        });
    }

    void close() {
        places.values().forEach(place -> place.watcher.close());
        runners.values().forEach(StepRunner::close);
    }
}
