package dev.podpool.system.launcher;

import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.authentication.TokenRequest;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestSpec;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBinding;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;

/** The files of deploy/rbac, applied as they are but for the account's namespace and the cluster-wide names. */
final class ShippedRoles {
    static final String ACCOUNT = "podpool";

    private ShippedRoles() {}

    /** An account in this namespace, with the rights of these files and no others. All goes with the namespace. */
    static Config account(Cluster cluster, String namespace, String... files) {
        KubernetesClient admin = cluster.admin();
        for (HasMetadata object : read(admin, "account")) {
            if (object instanceof ServiceAccount) {
                object.getMetadata().setNamespace(namespace);
                admin.resource(object).create();
            }
        }
        grant(cluster, namespace, files);
        var request = new TokenRequest();
        request.setSpec(new TokenRequestSpec());
        String token = admin.serviceAccounts()
                .inNamespace(namespace)
                .withName(ACCOUNT)
                .tokenRequest(request)
                .getStatus()
                .getToken();
        return new ConfigBuilder(Config.empty())
                .withMasterUrl(admin.getConfiguration().getMasterUrl())
                .withCaCertData(admin.getConfiguration().getCaCertData())
                .withAutoOAuthToken(token)
                .build();
    }

    static void grant(Cluster cluster, String namespace, String... files) {
        KubernetesClient admin = cluster.admin();
        for (String file : files) {
            for (HasMetadata object : read(admin, file)) {
                if (object instanceof RoleBinding binding) {
                    binding.getSubjects().forEach(subject -> subject.setNamespace(namespace));
                } else if (object instanceof ClusterRoleBinding binding) {
                    binding.getSubjects().forEach(subject -> subject.setNamespace(namespace));
                    binding.getRoleRef().setName(binding.getRoleRef().getName() + "-" + namespace);
                }
                if (object instanceof ClusterRole || object instanceof ClusterRoleBinding) {
                    tieTo(admin, namespace, object);
                } else {
                    object.getMetadata().setNamespace(namespace);
                }
                admin.resource(object).create();
            }
        }
    }

    private static void tieTo(KubernetesClient admin, String namespace, HasMetadata object) {
        String uid =
                admin.namespaces().withName(namespace).require().getMetadata().getUid();
        object.getMetadata().setName(object.getMetadata().getName() + "-" + namespace);
        object.getMetadata()
                .setOwnerReferences(List.of(new OwnerReferenceBuilder()
                        .withApiVersion("v1")
                        .withKind("Namespace")
                        .withName(namespace)
                        .withUid(uid)
                        .build()));
    }

    private static List<HasMetadata> read(KubernetesClient admin, String name) {
        try (var file = Files.newInputStream(Programs.home().resolve("deploy/rbac/" + name + ".yaml"))) {
            return admin.getKubernetesSerialization().unmarshal(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
