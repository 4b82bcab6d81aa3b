package dev.podpool.launcher.drivers;

import dev.podpool.events.Node;
import dev.podpool.events.Site;
import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.manifests.ObjectNames;
import java.util.Optional;

/** Driver kubernetes: each node has a namespace of its own. */
enum OwnNamespaceDriver implements SiteDriver {
    INSTANCE;

    @Override
    public String namespace(Site site, String nodeId, String installation) {
        return ObjectNames.namespace(site.getPool(), nodeId, installation);
    }

    @Override
    public Optional<NamespaceRecipe> recipe(Node node, String name) {
        return Optional.of(new NamespaceRecipe(NAMESPACES, Manifests.namespace(node, name), null));
    }
}
