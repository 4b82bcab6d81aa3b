package dev.podpool.launcher.drivers;

import dev.podpool.events.Node;
import dev.podpool.events.Site;
import java.util.Optional;

/** Driver openshiftpods: all pods of a pool are in the namespace of the pool's name. */
enum SharedNamespaceDriver implements SiteDriver {
    INSTANCE;

    @Override
    public String namespace(Site site, String nodeId, String installation) {
        return site.getPool();
    }

    @Override
    public Optional<NamespaceRecipe> recipe(Node node, String name) {
        return Optional.empty();
    }

    @Override
    public boolean sharesNamespace() {
        return true;
    }
}
