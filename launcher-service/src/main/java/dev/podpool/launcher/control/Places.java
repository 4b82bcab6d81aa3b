package dev.podpool.launcher.control;

import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Site;
import dev.podpool.events.Template;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.launcher.kubernetes.Refused;
import dev.podpool.launcher.rules.Refusal;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The places that are watched: those of the config, and any other for as long as a node is there. */
final class Places {
    private static final Logger LOG = LoggerFactory.getLogger(Places.class);

    private final Launcher launcher;
    private final Contexts contexts;
    private final int calls;
    private final MeterRegistry meters;
    private final Map<Optional<String>, Cluster> clusters = new HashMap<>();
    private final Map<Place.Key, Place> places = new HashMap<>();
    private final Set<Place> configured = new HashSet<>();

    Places(Launcher launcher, Contexts contexts, int calls, MeterRegistry meters) {
        this.launcher = launcher;
        this.contexts = contexts;
        this.calls = calls;
        this.meters = meters;
    }

    Place of(String installation, Site site) {
        var key = Place.Key.of(installation, site);
        Place place = places.get(key);
        if (place == null) {
            Cluster cluster = clusters.computeIfAbsent(
                    Optional.ofNullable(site.getContext()),
                    context -> new Cluster(
                            site.getContext(), contexts, calls, meters, () -> launcher.post(launcher::cordoned)));
            place = new Place(key, cluster, launcher);
            places.put(key, place);
            place.lookout.start();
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
                Place place = of(inForce.getInstallation(), site);
                configured.add(place);
                if (provider.getSharedCredentials() == null) {
                    checkRights(place, site, pool);
                }
            }
        }
    }

    private static void checkRights(Place place, Site site, Pool pool) {
        pool.getTemplates().stream().map(Template::getKind).distinct().forEach(kind -> {
            var unused = place.cluster.credentials.checkRights(site, kind).whenComplete((allowed, failure) -> {
                Refusal refusal = failure == null ? null : Refused.refusal(failure);
                if (refusal != null && refusal.is(Refusal.Kind.INVALID)) {
                    LOG.warn("Pool {}/{}: {}", site.getProvider(), site.getPool(), refusal.message());
                }
            });
        });
    }

    List<Place> all() {
        return List.copyOf(places.values());
    }

    void tidy(Set<Place> inUse) {
        places.values().removeIf(place -> {
            if (configured.contains(place)
                    || inUse.contains(place)
                    || place.lookout.parts().findAny().isPresent()) {
                place.lookout.relistProjects();
                return false;
            }
            place.lookout.close();
            return true;
        });
    }

    void close() {
        places.values().forEach(place -> place.lookout.close());
        clusters.values().forEach(Cluster::close);
    }
}
