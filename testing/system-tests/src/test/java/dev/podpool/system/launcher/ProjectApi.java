package dev.podpool.system.launcher;

import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.system.launcher.ApiProxy.Call;
import io.fabric8.kubernetes.api.model.DeleteOptions;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.fabric8.kubernetes.client.utils.Serialization;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * OpenShift's project.openshift.io/v1, played on a real API server for one account. As there, a project is a namespace
 * in which its requester is admin; the request's labels are dropped; its pull secret comes late; a list has no resource version and a watch no
 * past; and a project that is gone is forbidden, not missing. RBAC and all other calls are the real server's.
 *
 * @param home the namespace of the account
 */
record ProjectApi(KubernetesClient admin, String home) implements ApiProxy.Handler {
    private static final String GROUP = "project.openshift.io";
    private static final String VERSION = GROUP + "/v1";
    private static final String REQUESTER = "example.com/requester";

    @Override
    public void handle(Call call) throws IOException, InterruptedException {
        if (!call.path.startsWith("/apis/" + VERSION + "/")) {
            call.forward();
        } else if (call.is("POST", "projectrequests") && may("create", "projectrequests")) {
            request(call);
        } else if (call.is("GET", "projects") && may("list", "projects")) {
            List<?> items = admin.namespaces().withLabel(REQUESTER, home).list().getItems().stream()
                    .map(ProjectApi::project)
                    .toList();
            call.answer(
                    200, Map.of("apiVersion", VERSION, "kind", "ProjectList", "metadata", Map.of(), "items", items));
        } else if (call.is("WATCH", "projects") && may("watch", "projects")) {
            watch(call);
        } else {
            one(call, call.path.substring(call.path.lastIndexOf('/') + 1));
        }
    }

    private void request(Call call) throws IOException {
        var request = Serialization.unmarshal(call.body, GenericKubernetesResource.class);
        String name = request.getMetadata().getName();
        if (!VERSION.equals(request.getApiVersion())
                || !"ProjectRequest".equals(request.getKind())
                || !Set.of("displayName", "description")
                        .containsAll(request.getAdditionalProperties().keySet())) {
            call.refuse(400, "not a ProjectRequest");
        } else if (admin.namespaces().withName(name).get() != null) {
            call.refuse(409, "project.project.openshift.io \"" + name + "\" already exists");
        } else {
            admin.resource("""
                    apiVersion: v1
                    kind: Namespace
                    metadata: {name: %s, labels: {%s: %s}, annotations: {openshift.io/description: '%s'}}
                    """.formatted(
                                    name,
                                    REQUESTER,
                                    home,
                                    request.getAdditionalProperties().get("description")))
                    .create();
            admin.resource("""
                    apiVersion: rbac.authorization.k8s.io/v1
                    kind: RoleBinding
                    metadata: {name: admin, namespace: %s}
                    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
                    subjects: [{kind: ServiceAccount, name: %s, namespace: %s}]
                    """.formatted(name, ShippedRoles.ACCOUNT, home)).create();
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS)
                    .execute(() -> admin.resource("""
                    apiVersion: v1
                    kind: ServiceAccount
                    metadata: {name: default, namespace: %s}
                    imagePullSecrets: [{name: default-dockercfg}]
                    """.formatted(name)).serverSideApply());
            call.answer(201, project(admin.namespaces().withName(name).require()));
        }
    }

    private void one(Call call, String name) throws IOException {
        Namespace namespace = admin.namespaces().withName(name).get();
        if (namespace == null
                || !home.equals(namespace.getMetadata().getLabels().get(REQUESTER))) {
            call.refuse(403, "User cannot " + call.method.toLowerCase(Locale.ROOT) + " resource " + call.path);
        } else if (call.method.equals("GET")) {
            call.answer(200, project(namespace));
        } else if (call.method.equals("DELETE") && preconditionHolds(call, namespace)) {
            admin.resource(namespace).delete();
            call.answer(200, Map.of("apiVersion", "v1", "kind", "Status", "status", "Success"));
        } else {
            call.refuse(405, "not a call that the launcher should make");
        }
    }

    private static boolean preconditionHolds(Call call, Namespace namespace) {
        var options = Serialization.unmarshal(call.body, DeleteOptions.class);
        return namespace
                .getMetadata()
                .getUid()
                .equals(options.getPreconditions().getUid());
    }

    private void watch(Call call) throws IOException, InterruptedException {
        var ours = admin.namespaces().withLabel(REQUESTER, home);
        String now = ours.list().getMetadata().getResourceVersion();
        call.begin(200);
        var ended = new CountDownLatch(1);
        var watcher = new Watcher<Namespace>() {
            @Override
            public void eventReceived(Action action, Namespace namespace) {
                call.write(Map.of("type", action.name(), "object", project(namespace)));
            }

            @Override
            public void onClose(WatcherException cause) {
                ended.countDown();
            }
        };
        try (var watch = ours.withResourceVersion(now).watch(watcher)) {
            ended.await();
        }
    }

    private boolean may(String verb, String resource) {
        var review = new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser("system:serviceaccount:" + home + ":" + ShippedRoles.ACCOUNT)
                .withNewResourceAttributes()
                .withGroup(GROUP)
                .withResource(resource)
                .withVerb(verb)
                .endResourceAttributes()
                .endSpec()
                .build();
        return admin.authorization()
                .v1()
                .subjectAccessReview()
                .create(review)
                .getStatus()
                .getAllowed();
    }

    private static Map<String, Object> project(Namespace namespace) {
        return Map.of(
                "apiVersion", VERSION,
                "kind", "Project",
                "metadata", namespace.getMetadata(),
                "spec", namespace.getSpec(),
                "status", namespace.getStatus());
    }
}
