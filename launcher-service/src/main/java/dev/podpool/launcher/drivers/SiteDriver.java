package dev.podpool.launcher.drivers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.events.Node;
import dev.podpool.events.Site;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a provider puts its nodes, and how a node's namespace comes about. The defaults are those of Kubernetes. */
public interface SiteDriver {
    String NAMESPACES = "/api/v1/namespaces";

    /**
     * The calls that make a namespace.
     *
     * @param patch a merge patch of the new namespace, for what the create could not give it
     */
    record NamespaceRecipe(
            String path, ObjectNode body, @Nullable ObjectNode patch) {}

    static SiteDriver of(Site site) {
        return switch (site.getDriver()) {
            case OPENSHIFTPODS -> SharedNamespaceDriver.INSTANCE;
            case KUBERNETES -> OwnNamespaceDriver.INSTANCE;
            case OPENSHIFT -> ProjectDriver.INSTANCE;
        };
    }

    static String namespaceOf(Node node) {
        return of(node.getSite()).namespace(node.getSite(), node.getId(), node.getInstallation());
    }

    /** The namespace that such a node is in. */
    String namespace(Site site, String nodeId, String installation);

    /** How to make a node's namespace. Empty if all nodes share their pool's. */
    Optional<NamespaceRecipe> recipe(Node node, String name);

    default boolean sharesNamespace() {
        return false;
    }

    /**
     * Whether the account gets its rights by making a namespace, and loses them with it. Each namespace then needs
     * watches of its own, and one that is gone is forbidden rather than missing.
     */
    default boolean rightsComeWithNamespace() {
        return false;
    }

    /** The path under which namespaces are listed, read and deleted. */
    default String namespaces() {
        return NAMESPACES;
    }
}
