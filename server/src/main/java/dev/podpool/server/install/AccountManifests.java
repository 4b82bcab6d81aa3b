package dev.podpool.server.install;

import static dev.podpool.server.install.InstallOptions.MADE_BY_INIT;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBinding;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The objects of {@code deploy/rbac}, for an account in any namespace and one pool of driver {@code openshiftpods}. */
final class AccountManifests {
    /** The files give this name to the account and to its namespace. */
    static final String ACCOUNT = "podpool";

    private AccountManifests() {}

    /** They come in an order in which they can be made. */
    static List<HasMetadata> of(KubernetesClient client, String home, String pool, boolean cordons) throws IOException {
        List<HasMetadata> objects = new ArrayList<>(read(client, "account", home, home));
        objects.addAll(read(client, "token", home, home));
        objects.add(new NamespaceBuilder()
                .withNewMetadata()
                .withName(pool)
                .endMetadata()
                .build());
        objects.addAll(read(client, "openshiftpods", home, pool));
        objects.addAll(read(client, "openshiftpods-credentials", home, pool));
        if (cordons) {
            objects.addAll(read(client, "cordons", home, ""));
        }
        objects.forEach(object -> object.getMetadata().getLabels().put(MADE_BY_INIT, home));
        return objects;
    }

    /** Roles are named after the account's namespace, so two installations share none. */
    private static List<HasMetadata> read(KubernetesClient client, String file, String home, String namespace)
            throws IOException {
        try (InputStream in = Objects.requireNonNull(AccountManifests.class.getResourceAsStream(file + ".yaml"))) {
            List<HasMetadata> objects = client.load(in).items();
            for (HasMetadata object : objects) {
                var metadata = object.getMetadata();
                metadata.setNamespace(object instanceof Namespaced ? namespace : null);
                if (!object.getKind().matches("ServiceAccount|Secret")) {
                    metadata.setName(metadata.getName().replaceFirst(ACCOUNT, home));
                }
                if (object instanceof RoleBinding binding) {
                    binding.getRoleRef().setName(metadata.getName());
                    binding.getSubjects().forEach(subject -> subject.setNamespace(home));
                } else if (object instanceof ClusterRoleBinding binding) {
                    binding.getRoleRef().setName(metadata.getName());
                    binding.getSubjects().forEach(subject -> subject.setNamespace(home));
                }
            }
            return objects;
        }
    }
}
