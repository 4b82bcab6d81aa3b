package dev.podpool.system.kubeconfig;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole path on a real cluster that only a proxy leads to, with a credential plugin and impersonation. */
class KubeconfigIT {
    private static final String PROVIDER = """
              - {name: %1$s, driver: openshiftpods, context: %1$s, pools: [{name: %2$s, labels: [{name: %1$s, image: '%3$s'}]}]}
            """;

    private final Cluster cluster = Cluster.shared();
    private final String namespace = cluster.newNamespace("kubeconfig");

    @TempDir
    Path folder;

    private LoopbackProxy proxy;
    private Map<String, String> environment;

    @BeforeEach
    void writeKubeconfig() throws IOException {
        Config admin = cluster.admin().getConfiguration();
        proxy = new LoopbackProxy(
                ServerSocketFactory.getDefault(),
                URI.create(admin.getMasterUrl()).getPort(),
                "me:secret");
        Files.writeString(folder.resolve("plugin"), """
                echo "Logging in" | tee -a "$0.runs" >&2
                printf '{"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": "%s"}}'
                """.formatted(admin.getAutoOAuthToken()));
        // The server's port is the proxy's own, so a call that is not sent as to a proxy goes nowhere.
        Path file = Files.writeString(folder.resolve("kubeconfig"), """
                clusters:
                  - name: far
                    cluster:
                      server: https://%1$s
                      proxy-url: http://me:secret@%1$s
                      tls-server-name: kubernetes.default.svc
                      certificate-authority-data: %2$s
                contexts:
                  - {name: plugin, context: {cluster: far, user: plugin}}
                  - {name: acting, context: {cluster: far, user: acting}}
                  - {name: broken, context: {cluster: far, user: broken}}
                  - {name: nobody, context: {cluster: far}}
                users:
                  - name: plugin
                    user:
                      exec: &exec {apiVersion: client.authentication.k8s.io/v1, command: sh, args: ['%3$s/plugin']}
                  - {name: acting, user: {token: '%4$s', as: visitor}}
                  - {name: broken, user: {exec: {<<: *exec, args: [-c, 'echo Your session has ended >&2; exit 1']}}}
                """.formatted(
                        proxy.address(), admin.getCaCertData(), folder, admin.getAutoOAuthToken()));
        environment = Map.of("KUBECONFIG", file.toString());
    }

    @AfterEach
    void stop() throws IOException {
        proxy.close();
    }

    private String config(String... contexts) {
        var text = new StringBuilder("providers:\n");
        for (String context : contexts) {
            text.append(PROVIDER.formatted(context, namespace, cluster.image()));
        }
        return text.toString();
    }

    @Test
    void eachContextLaunchesWithItsOwnIdentityOrSaysWhyNot() throws IOException {
        try (var podpool = new Installation(cluster, namespace, config("plugin", "acting", "broken"), environment)) {
            RequestStatus served = podpool.request("plugin", "plugin", "plugin");
            assertThat(served.getState()).as(served.getReason()).isEqualTo(RequestState.FULFILLED);
            assertThat(Cli.of(podpool)
                            .run("run", "plugin", "--", "sh", "-c", "exit 7")
                            .exitCode())
                    .isEqualTo(7);
            String node = Cli.of(podpool)
                    .run("request", "--credentials", "-o", "json", "plugin")
                    .json()
                    .at("/nodes/0/id")
                    .asText();
            assertThat(Cli.of(podpool).run("kubeconfig", node).text())
                    .contains("http://" + proxy.address(), "kubernetes.default.svc")
                    .doesNotContain("me:secret");
            assertThat(podpool.request("acting").getReason()).contains("User \"visitor\" cannot");
            assertThat(podpool.request("broken").getReason()).contains("exit code 1: Your session has ended");
            assertThat(Files.readAllLines(folder.resolve("plugin.runs"))).hasSize(1);
        }
    }

    @Test
    void doctorNamesEachUserAndCallsNoFailureOk() throws IOException {
        Path file = Files.writeString(folder.resolve("nodepool.yaml"), config("plugin", "acting", "broken", "nobody"));
        Cli.Result run = new Cli(environment).run("doctor", "-c", file);

        assertThat(run.exitCode()).isOne();
        assertThat(run.out())
                .containsPattern("ok +context plugin: .*, as admin")
                .containsPattern("ok +context acting: .*, as visitor")
                .containsPattern("problem +context broken: .*Your session has ended")
                .containsPattern("problem +context nobody: .*system:anonymous");
    }
}
