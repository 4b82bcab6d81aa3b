package dev.podpool.testbed;

import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenRequestBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.ClusterRoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.fabric8.kubernetes.api.model.rbac.Subject;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;

/** A service account with chosen rights. All its objects go with its namespace. */
record Account(KubernetesClient admin, String namespace, String name) {
    private static final String RBAC = "rbac.authorization.k8s.io";

    void create(List<PolicyRule> inNamespace, List<PolicyRule> clusterWide) {
        ObjectMeta local =
                new ObjectMetaBuilder().withNamespace(namespace).withName(name).build();
        var subject = new Subject("", "ServiceAccount", name, namespace);
        admin.resource(new ServiceAccountBuilder().withMetadata(local).build()).create();
        if (!inNamespace.isEmpty()) {
            admin.resource(new RoleBuilder()
                            .withMetadata(local)
                            .withRules(inNamespace)
                            .build())
                    .create();
            admin.resource(new RoleBindingBuilder()
                            .withMetadata(local)
                            .withNewRoleRef(RBAC, "Role", name)
                            .withSubjects(subject)
                            .build())
                    .create();
            awaitGranted(inNamespace.get(0));
        }
        if (!clusterWide.isEmpty()) {
            ObjectMeta global = ownedByNamespace();
            admin.resource(new ClusterRoleBuilder()
                            .withMetadata(global)
                            .withRules(clusterWide)
                            .build())
                    .create();
            admin.resource(new ClusterRoleBindingBuilder()
                            .withMetadata(global)
                            .withNewRoleRef(RBAC, "ClusterRole", name)
                            .withSubjects(subject)
                            .build())
                    .create();
            awaitGranted(clusterWide.get(0));
        }
    }

    private ObjectMeta ownedByNamespace() {
        String uid =
                admin.namespaces().withName(namespace).require().getMetadata().getUid();
        return new ObjectMetaBuilder()
                .withName(name)
                .addNewOwnerReference()
                .withApiVersion("v1")
                .withKind("Namespace")
                .withName(namespace)
                .withUid(uid)
                .endOwnerReference()
                .build();
    }

    /** The authorizer reads a cache, which may lag behind the binding. */
    private void awaitGranted(PolicyRule rule) {
        var review = new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser("system:serviceaccount:" + namespace + ":" + name)
                .withNewResourceAttributes()
                .withNamespace(namespace)
                .withGroup(rule.getApiGroups().get(0))
                .withResource(rule.getResources().get(0))
                .withName(rule.getResourceNames().stream().findFirst().orElse(""))
                .withVerb(rule.getVerbs().get(0))
                .endResourceAttributes()
                .endSpec()
                .build();
        await().pollDelay(Duration.ZERO).atMost(Duration.ofMinutes(1)).until(() -> admin.authorization()
                .v1()
                .subjectAccessReview()
                .create(review)
                .getStatus()
                .getAllowed());
    }

    String kubeconfig(String context) {
        var request = new TokenRequestBuilder()
                .withNewSpec()
                .withExpirationSeconds(Duration.ofDays(1).toSeconds())
                .endSpec()
                .build();
        String token = admin.serviceAccounts()
                .inNamespace(namespace)
                .withName(name)
                .tokenRequest(request)
                .getStatus()
                .getToken();
        var server = admin.getConfiguration();
        return admin.getKubernetesSerialization()
                .asYaml(new ConfigBuilder()
                        .withApiVersion("v1")
                        .withKind("Config")
                        .withCurrentContext(context)
                        .addNewContext()
                        .withName(context)
                        .withNewContext()
                        .withCluster(context)
                        .withUser(name)
                        .withNamespace(namespace)
                        .endContext()
                        .endContext()
                        .addNewCluster()
                        .withName(context)
                        .withNewCluster()
                        .withServer(server.getMasterUrl().replaceAll("/$", ""))
                        .withCertificateAuthority(server.getCaCertFile())
                        .withCertificateAuthorityData(server.getCaCertData())
                        .endCluster()
                        .endCluster()
                        .addNewUser()
                        .withName(name)
                        .withNewUser()
                        .withToken(token)
                        .endUser()
                        .endUser()
                        .build());
    }
}
