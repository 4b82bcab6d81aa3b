package dev.podpool.system.front;

import static dev.podpool.testbed.Installation.eventually;

import dev.podpool.request.access.Secrets;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.InstantKubelet;
import dev.podpool.testbed.Scratch;
import java.util.HashMap;
import java.util.Map;

/** An installation with tokens for an admin and the tenants blue and red. {@code $INSTANT} is a pod that starts at once. */
final class Doors implements AutoCloseable {
    static final String ADMIN = "admin-token-for-tests";
    static final String BLUE = "blue-token-for-tests";
    static final String RED = "red-token-for-tests";

    final Installation installation;
    final Http admin;
    final Http blue;
    final Http red;

    private final Scratch secrets = new Scratch();
    private final InstantKubelet kubelet;

    Doors(String config, Map<String, String> settings) {
        Cluster cluster = Cluster.shared();
        String namespace = cluster.newNamespace("ci");
        kubelet = new InstantKubelet(cluster.admin(), namespace);
        var environment = new HashMap<>(settings);
        environment.put(Secrets.SETTING, writeTokens(secrets));
        installation = new Installation(
                cluster,
                namespace,
                config.replace(
                        "$INSTANT",
                        "{schedulerName: instant, containers: [{name: job, image: none, resources: {requests: {cpu: 2}}}]}"),
                environment);
        admin = new Http(installation.standalone().url(), ADMIN);
        blue = admin.as(BLUE);
        red = admin.as(RED);
    }

    /** Returns the folder. */
    static String writeTokens(Scratch folder) {
        folder.write("admin-token", ADMIN);
        return folder.write("tokens", BLUE + " tenant blue\n" + RED + " tenant red\n")
                .getParent()
                .toString();
    }

    /** Ends all requests and holds, so that the next test finds the pool free. */
    void clear() {
        admin.get("/v1/requests")
                .json()
                .forEach(request ->
                        admin.delete("/v1/requests/" + request.path("id").asText()));
        admin.get("/v1/nodes").json().forEach(node -> {
            if (node.path("state").asText().equals("held")) {
                admin.delete("/v1/nodes/" + node.path("id").asText());
            }
        });
        eventually().until(() -> admin.get("/v1/nodes").json().findValues("tenant").stream()
                .allMatch(tenant -> tenant.isNull()));
    }

    @Override
    public void close() {
        installation.close();
        kubelet.close();
        secrets.close();
    }
}
