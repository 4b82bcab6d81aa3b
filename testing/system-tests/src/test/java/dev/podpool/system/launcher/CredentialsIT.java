package dev.podpool.system.launcher;

import static dev.podpool.events.NodePhase.HOPELESS;
import static dev.podpool.events.NodePhase.READY;
import static dev.podpool.system.launcher.Job.wantingCredential;
import static dev.podpool.system.launcher.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jwt.JWTParser;
import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.testbed.Cluster;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.rbac.Role;
import io.fabric8.kubernetes.api.model.rbac.RoleBinding;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** What a job's credential reaches, under real RBAC and the roles of deploy/rbac. */
class CredentialsIT extends WithBroker {
    private final Cluster cluster = Cluster.shared();

    private Pool entitledPool() {
        return Pool.of(rig, cluster, Driver.OPENSHIFTPODS, "openshiftpods", "openshiftpods-credentials");
    }

    @Case
    void aCredentialReachesItsOwnPodOnlyAndDiesWithIt() throws IOException, ParseException {
        Pool pool = entitledPool();
        Node node = wantingCredential(
                pool.node("", "command: [sh, -c, 'echo idle; echo served >/tmp/f; exec httpd -f -p 8080 -h /tmp']"));
        Node neighbour = rig.order(pool.node(""));
        NodeStatus ready = rig.use(node);
        String other = rig.expect(neighbour, READY).getPod();

        try (var job = new Job(ready)) {
            assertThat(job.kubectl("exec", ready.getPod(), "--", "echo", "in")).isEqualTo("in");
            assertThat(job.kubectl("logs", ready.getPod())).isEqualTo("idle");
            assertThat(fetchThroughForward(job, ready.getPod())).isEqualTo("served\n");
            assertThat(List.of(
                            job.refusal("exec", other, "--", "true"),
                            job.refusal("logs", other),
                            job.refusal("port-forward", other, ":8080"),
                            job.refusal("get", "pods"),
                            job.refusal("get", "secrets"),
                            job.refusal("delete", "pod", ready.getPod()),
                            job.refusal("run", "mine", "--image=" + cluster.image())))
                    .allMatch(answer -> answer.contains("Forbidden"));
            assertThat(ready.getCredential().getExpiresAt())
                    .isAfter(Instant.now().plus(Duration.ofDays(300)))
                    .isEqualTo(JWTParser.parse(job.credential.token())
                            .getJWTClaimsSet()
                            .getExpirationTime()
                            .toInstant());
            assertThat(ready.toString()).doesNotContain(job.credential.token());

            rig.release(node);

            assertThat(madeForJobs(pool)).noneMatch(ServiceAccount.class::isInstance);
            eventually(() -> madeForJobs(pool).isEmpty());
            eventually(() -> job.refusal("get", "--raw", "/api").contains("logged in"));
        }
    }

    @Case
    void aWarmNodeGetsItsCredentialWhenItIsOrderedAndNoneBefore() {
        Pool pool = entitledPool();
        Node node = rig.order(pool.node(""));
        assertThat(rig.expect(node, READY).getCredential()).isNull();
        Node warm = rig.order(node, NodeState.READY);
        assertThat(madeForJobs(pool)).isEmpty();

        rig.order(wantingCredential(warm));

        eventually(() -> rig.reports(node).stream().anyMatch(status -> status.getCredential() != null));
        List<NodeStatus> reports = rig.reports(node);
        NodeStatus ready = reports.get(reports.size() - 1);
        try (var job = new Job(ready)) {
            assertThat(job.kubectl("exec", ready.getPod(), "--", "echo", "in")).isEqualTo("in");
        }
    }

    @Case
    void anAccountGoesWithItsPodEvenIfNobodyOrdersThat() {
        Pool pool = entitledPool();
        Node node = wantingCredential(pool.node(""));
        rig.use(node);
        assertThat(madeForJobs(pool)).hasSize(3);

        pool.pod(node).delete();

        eventually(() -> madeForJobs(pool).isEmpty());
    }

    @Case
    void missingRightsAreNamedBeforeAPodIsMadeAndCountOnceGiven() {
        Pool pool = pool(rig);
        Node refused = rig.order(wantingCredential(pool.node("")));

        assertThat(rig.expect(refused, HOPELESS).getReason())
                .contains("create serviceaccounts/token", "create rolebindings", "create pods/exec")
                .contains("shared-credentials", "deploy/rbac", pool.name())
                .doesNotContain("get pods,");
        assertThat(pool.pods()).isEmpty();
        rig.release(refused);

        ShippedRoles.grant(cluster, pool.name(), "openshiftpods-credentials");

        assertThat(rig.use(wantingCredential(pool.node(""))).getCredential()).isNotNull();
    }

    @Case
    void sharedCredentialsNeedNoRightsToMakeAny() {
        Pool pool = pool(rig);
        Pool jobs = pool(rig);
        Node node = wantingCredential(pool.node(""));
        node.getCredentialOrder().setSharedCredentials(jobs.name());

        NodeStatus ready = rig.use(node);

        try (var job = new Job(ready)) {
            assertThat(job.credential.token()).isEqualTo(jobs.account().getAutoOAuthToken());
        }
        assertThat(ready.getCredential().getExpiresAt()).isAfter(Instant.now());
        assertThat(madeForJobs(pool)).isEmpty();
        rig.release(node);
    }

    private List<HasMetadata> madeForJobs(Pool pool) {
        return Stream.of(ServiceAccount.class, Role.class, RoleBinding.class)
                .<HasMetadata>flatMap(type -> cluster
                        .admin()
                        .resources(type)
                        .inNamespace(pool.name())
                        .withLabel("podpool.dev/installation")
                        .list()
                        .getItems()
                        .stream())
                .toList();
    }

    private static String fetchThroughForward(Job job, String pod) throws IOException {
        Process forward = new ProcessBuilder(job.command("port-forward", "--address=127.0.0.1", pod, ":8080"))
                .redirectErrorStream(true)
                .start();
        try {
            String line = forward.inputReader(UTF_8).readLine();
            assertThat(line).startsWith("Forwarding from 127.0.0.1:");
            try (var page =
                    URI.create("http://" + line.split(" ")[2] + "/f").toURL().openStream()) {
                return new String(page.readAllBytes(), UTF_8);
            }
        } finally {
            forward.destroy();
        }
    }
}
