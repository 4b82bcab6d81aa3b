package dev.podpool.request.access;

import dev.podpool.client.Configs;
import dev.podpool.config.yaml.Spelling;
import dev.podpool.door.AllocatorLink;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Template;
import dev.podpool.events.Tenant;
import dev.podpool.runtime.Loop;
import dev.podpool.runtime.Service;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the static tokens in step with their files, and points out what is wrong with them. */
@Singleton
public final class TokenWatcher implements Service {
    private static final Logger LOG = LoggerFactory.getLogger(TokenWatcher.class);

    /** A watch would miss the swap of links by which Kubernetes updates a Secret, and changes on a network's disk. */
    private static final Duration PERIOD = Duration.ofMillis(600);

    private record Compared(long configVersion, Set<String> tenants) {}

    private final Loop loop = new Loop("tokens");
    private final StaticTokens tokens;
    private final AllocatorLink link;
    private Compared compared = new Compared(0, Set.of());
    private List<String> unknownTenants = List.of();
    private volatile List<String> notices = List.of();

    TokenWatcher(StaticTokens tokens, AllocatorLink link) {
        this.tokens = tokens;
        this.link = link;
        loop.every(PERIOD, this::check);
    }

    /** What an admin should mend, as sentences. */
    public List<String> notices() {
        return notices;
    }

    private void check() {
        tokens.reload();
        Optional<ConfigInForce> config = link.ready() ? link.view().config() : Optional.empty();
        var now = new Compared(config.map(ConfigInForce::getVersion).orElse(0L), tokens.tenants());
        if (!now.equals(compared)) {
            compared = now;
            unknownTenants = config.map(inForce -> unknownTenants(now.tenants(), inForce.getConfig()))
                    .orElse(List.of());
        }
        List<String> found =
                Stream.concat(tokens.faults().stream(), unknownTenants.stream()).toList();
        found.stream().filter(notice -> !notices.contains(notice)).forEach(notice -> LOG.warn("{}", notice));
        notices = found;
    }

    /** A config that names no tenant knows them all alike. With a {@code *}, only a likely slip is worth a word. */
    static List<String> unknownTenants(Set<String> named, Config config) {
        Set<String> known = new TreeSet<>();
        config.getTenants().stream().map(Tenant::getName).forEach(known::add);
        boolean unlistedExpected = known.remove("*") || known.isEmpty();
        Set<String> admitted = new TreeSet<>();
        Configs.templates(config)
                .map(Template::getTenants)
                .filter(Objects::nonNull)
                .forEach(admitted::addAll);
        // A name in a label's tenants may itself be a slip, so those with limits make the better suggestion.
        if (known.isEmpty()) {
            known.addAll(admitted);
        }
        return named.stream()
                .filter(tenant -> !known.contains(tenant) && !admitted.contains(tenant))
                .sorted()
                .flatMap(tenant -> Spelling.meant(tenant, known)
                        .or(() -> unlistedExpected
                                ? Optional.empty()
                                : Spelling.nearestFirst(tenant, known).stream().findFirst())
                        .map(nearest ->
                                "A token is for tenant %s, which the config does not know; the nearest name is %s"
                                        .formatted(tenant, nearest))
                        .stream())
                .toList();
    }

    @Override
    public boolean ready() {
        return true;
    }

    @Override
    public boolean healthy() {
        return loop.alive();
    }

    @PreDestroy
    @Override
    public void close() {
        loop.stop(() -> {});
    }
}
