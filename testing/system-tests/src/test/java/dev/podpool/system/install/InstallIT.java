package dev.podpool.system.install;

import static dev.podpool.testbed.Installation.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.JWTParser;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.Standalone;
import dev.podpool.testbed.Cli;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.api.model.Pod;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallIT {
    @TempDir
    Path folder;

    @Test
    void fromInitToAFirstPodAndBackToAnEmptyCluster() throws Exception {
        Cluster cluster = Cluster.shared();
        String pool = cluster.newNamespace("install");
        String home = pool + "-home";
        var admin = new Cli(Map.of("KUBECONFIG", cluster.kubeconfig().toString()));
        Object[] init = {
            "init", "--yes", "--namespace", home, "--pool", pool, "--image", cluster.image(), "--folder", folder
        };
        Path data = folder.resolve("data");
        Object[] uninstall = {"uninstall", "--yes", "--namespace", home, "--data", data};

        assertThat(admin.run("init", "--dry-run", "--namespace", home, "--pool", pool, "--folder", folder)
                        .text())
                .contains("create  Namespace " + home, "keep    Namespace " + pool, "Dry run");
        assertThat(cluster.admin().namespaces().withName(home).get()).isNull();
        assertThat(folder).isEmptyDirectory();

        admin.run(init).text();
        assertThat(admin.run(init).text()).doesNotContain("create ", "update ");
        Path kubeconfig = folder.resolve("podpool.kubeconfig");
        var own = Map.of(
                "KUBECONFIG", kubeconfig.toString(),
                "PODPOOL_CONFIG", folder.resolve("nodepool.yaml").toString(),
                "PODPOOL_HTTP_PORT", "0",
                "HOME", folder.toString());
        String token = new Clusters(new ServiceSettings(own))
                .context("podpool")
                .credentialToShare()
                .token();
        assertThat(JWTParser.parse(token).getJWTClaimsSet().getExpirationTime()).isNull();
        assertThat(Files.getPosixFilePermissions(kubeconfig)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        assertThat(new Cli(own).run("doctor").text())
                .contains("as system:serviceaccount:" + home + ":podpool", "0 problems, 0 warnings");

        var pods = cluster.admin().pods().inNamespace(pool);
        try (var podpool = Standalone.start(new ServiceSettings(own), data, 0)) {
            eventually().until(podpool::ready);
            Cli user = Cli.of(
                    podpool.url(), Files.readString(podpool.adminTokenFile()).strip());
            user.run("request", "--id", "first", "small").text();
            eventually().untilAsserted(() -> assertThat(admin.run(uninstall).err())
                    .contains("(request first)", "nothing was changed"));

            user.run("release", "first").text();
            eventually()
                    .until(
                            () -> pods.list().getItems().stream()
                                    .map(InstallIT::isFree)
                                    .toList(),
                            List.of(true)::equals);
            assertThat(admin.run(uninstall).err()).contains("is running", "stop it first");
        }
        assertThat(admin.run("uninstall", "--yes", "--namespace", home, "--installation", "another1")
                        .text())
                .contains("keep    the account")
                .doesNotContain("delete ");
        assertThat(admin.run("uninstall", "--dry-run", "--namespace", home, "--data", data)
                        .text())
                .contains("delete  Pod " + pool + "/small-", "delete  Namespace " + home)
                .doesNotContain("Namespace " + pool + "\n");
        assertThat(pods.list().getItems()).singleElement().matches(pod -> !pod.isMarkedForDeletion());

        admin.run(uninstall).text();

        eventually().until(() -> pods.list().getItems().isEmpty());
        assertThat(cluster.admin().rbac().roles().inNamespace(pool).list().getItems())
                .isEmpty();
        assertThat(cluster.admin()
                        .rbac()
                        .clusterRoles()
                        .withName(home + "-cordons")
                        .get())
                .isNull();
        assertThat(admin.run(uninstall).text()).contains("nothing to remove");
    }

    private static boolean isFree(Pod pod) {
        return "true".equals(pod.getMetadata().getAnnotations().get("cluster-autoscaler.kubernetes.io/safe-to-evict"));
    }

    @Test
    void theManualsCommandsWorkAsTyped() throws Exception {
        String manual = Files.readString(Programs.home().resolve("docs/launching.md"));
        String commands = Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(manual.substring(manual.indexOf("## Rights"), manual.indexOf("## Settings")))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining());
        Files.createSymbolicLink(folder.resolve("deploy"), Programs.home().resolve("deploy"));
        Path config = Files.writeString(folder.resolve("nodepool.yaml"), """
                providers: [{name: a, driver: openshiftpods, context: podpool, pools: [{name: ci, labels: [{name: a, image: a}]}]}]
                """);
        try (Cluster empty = Cluster.start("--control-plane-only")) {
            String script = "cd \"$1\"; export HOME=$1 KUBECONFIG=$2\n" + commands;
            Programs.run(Programs.withTools(
                    List.of("kubernetes"),
                    "sh",
                    "-ec",
                    script,
                    "manual",
                    folder.toString(),
                    empty.kubeconfig().toString()));

            Path kubeconfig = folder.resolve("podpool.kubeconfig");
            assertThat(new Cli(Map.of("KUBECONFIG", kubeconfig.toString()))
                            .run("doctor", "-c", config)
                            .text())
                    .contains("as system:serviceaccount:podpool:podpool", "0 problems, 0 warnings");
            assertThat(kubeconfig)
                    .content()
                    .doesNotContain(empty.admin().getConfiguration().getAutoOAuthToken());
        }
    }
}
