package dev.podpool.launcher.drivers;

import static java.util.Objects.requireNonNull;

import dev.podpool.events.Node;
import dev.podpool.events.Site;
import dev.podpool.launcher.manifests.Manifests;
import dev.podpool.launcher.manifests.ObjectNames;
import java.util.Optional;
import java.util.regex.Pattern;

/** Driver openshift: each node has a project of its own, whose requester becomes its admin. */
enum ProjectDriver implements SiteDriver {
    INSTANCE;

    private static final String API = "/apis/project.openshift.io/v1/";
    private static final Pattern RESERVED = Pattern.compile("(openshift|kubernetes|kube)-.*");

    @Override
    public String namespace(Site site, String nodeId, String installation) {
        String name = ObjectNames.namespace(site.getPool(), nodeId, installation);
        return RESERVED.matcher(name).matches()
                ? ObjectNames.namespace("pool-" + site.getPool(), nodeId, installation)
                : name;
    }

    @Override
    public Optional<NamespaceRecipe> recipe(Node node, String name) {
        boolean selects = requireNonNull(node.getLaunch()).getNamespaceNodeSelector() != null;
        return Optional.of(new NamespaceRecipe(
                API + "projectrequests",
                Manifests.projectRequest(node, name),
                selects ? Manifests.projectPatch(node) : null));
    }

    @Override
    public boolean rightsComeWithNamespace() {
        return true;
    }

    @Override
    public String namespaces() {
        return API + "projects";
    }
}
