package dev.podpool.system.launcher;

import static dev.podpool.events.NodePhase.GONE;
import static dev.podpool.events.NodePhase.LOST;
import static dev.podpool.events.NodePhase.READY;
import static dev.podpool.events.NodePhase.STRAY;
import static dev.podpool.system.launcher.Pool.INSTANT;
import static dev.podpool.system.launcher.Rig.eventually;
import static dev.podpool.system.launcher.Rig.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Config;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.Provider;
import dev.podpool.kafka.Topic;
import dev.podpool.launcher.LauncherService;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

/** Launchers that start, stop and share the work, and pods that records do not explain. */
class RecoveryIT extends WithBroker {
    @Case
    void aRestartedLauncherComparesRecordsAndClusterBothWays() {
        try (Rig own = newRig()) {
            Pool pool = pool(own);
            try (var kubelet = pool.instantPods()) {
                LauncherService first = own.start("PODPOOL_INSTANCE_ID", "one");
                Node kept = pool.node(INSTANT);
                Node lost = pool.node(INSTANT);
                Node released = pool.node(INSTANT);
                Stream.of(kept, lost, released).forEach(own::use);
                String keptUid = pool.pod(kept).get().getMetadata().getUid();
                first.close();

                pool.pod(lost).delete();
                own.order(released, NodeState.DELETING);
                Node cancelled = own.order(pool.node(INSTANT));
                own.order(cancelled, NodeState.DELETED);
                Node halfMade = own.order(pool.node(INSTANT));
                String halfMadeUid = pool.plant(halfMade).getMetadata().getUid();
                Node stray = pool.node(INSTANT);
                String strayUid = pool.plant(stray).getMetadata().getUid();
                own.start("PODPOOL_INSTANCE_ID", "one");

                own.expect(lost, LOST);
                own.expect(released, GONE);
                own.expect(halfMade, READY);
                own.expect(stray, STRAY);
                assertThat(own.reports(cancelled)).isEmpty();
                assertThat(own.outcomes(kept)).containsExactly(READY);
                assertThat(pool.pods())
                        .extracting(pod -> pod.getMetadata().getUid())
                        .containsExactlyInAnyOrder(keptUid, halfMadeUid, strayUid);
            }
        }
    }

    @Case
    void aPodWithoutARecordIsReportedAndStaysUntilItsDeletionIsOrdered() {
        try (Rig own = newRig()) {
            own.start();
            Pool pool = pool(own);
            Node stray = pool.node(INSTANT);
            pool.plant(stray);

            own.publish(Topic.CONFIG, "config", configOf(pool));

            NodeStatus found = own.expect(stray, STRAY);
            assertThat(found.getSite()).isEqualTo(pool.site());
            assertThat(found.getPod())
                    .isEqualTo(pool.pod(stray).get().getMetadata().getName());
            stray.setLabel("");
            own.order(stray, NodeState.STRAY);
            steadily(() -> pool.pods().size() == 1 && own.outcomes(stray).equals(List.of(STRAY)));
            own.release(stray);
            assertThat(pool.pods()).isEmpty();
        }
    }

    @Case
    void aCreateThatLandsLateIsRemoved() {
        Pool pool = pool(rig);
        try (var kubelet = pool.instantPods()) {
            Node deleted = pool.node(INSTANT);
            rig.use(deleted);
            rig.release(deleted);
            rig.order(deleted, NodeState.DELETED);
            Node firstAttempt = pool.node(INSTANT);
            Node inUse = Node.newBuilder(firstAttempt).setAttempt(2).build();
            String name = rig.use(inUse).getPod();

            pool.plant(deleted);
            pool.plant(firstAttempt);

            eventually(() -> pool.pod(firstAttempt).get() == null);
            rig.expect(deleted, STRAY);
            rig.order(deleted, NodeState.DELETING);
            eventually(() -> pool.pod(deleted).get() == null);
            assertThat(pool.pods())
                    .extracting(pod -> pod.getMetadata().getName())
                    .containsExactly(name);
        }
    }

    @Case
    void twoInstallationsInOneNamespaceLeaveEachOtherAlone() {
        try (Rig one = newRig();
                Rig other = newRig()) {
            one.start();
            other.start();
            Pool pool = pool(one);
            other.kubeconfig.put(pool.name(), pool.account());
            try (var kubelet = pool.instantPods()) {
                Node node = pool.node(INSTANT);
                Node namesake = Node.newBuilder(node)
                        .setInstallation(other.installation)
                        .build();
                one.use(node);
                other.use(namesake);

                one.release(node);

                assertThat(pool.pods()).hasSize(1);
                assertThat(pool.pod(namesake).get()).isNotNull();
                assertThat(other.outcomes(namesake)).containsExactly(READY);
            }
        }
    }

    @Case
    void twoLaunchersShareTheWorkAndOneTakesOverFromASilentPeer() {
        try (Rig own = newRig()) {
            Pool pool = pool(own);
            var first = new SimpleMeterRegistry();
            var second = new SimpleMeterRegistry();
            LauncherService leaving = own.start(first, "PODPOOL_INSTANCE_ID", "one");
            own.start(second, "PODPOOL_INSTANCE_ID", "two");
            try (var kubelet = pool.instantPods()) {
                List<Node> nodes =
                        Stream.generate(() -> pool.node(INSTANT)).limit(16).toList();
                nodes.forEach(own::use);
                eventually(() -> owned(first) > 0 && owned(second) > 0 && owned(first) + owned(second) == 16);

                // One with an instance id does not leave its group, so to the broker this is as a crash is.
                leaving.close();

                nodes.forEach(node -> own.order(node, NodeState.DELETING));
                nodes.forEach(node -> own.expect(node, GONE));
                assertThat(pool.pods()).isEmpty();
            }
        }
    }

    @Case
    void withoutAKubeconfigTheAccountOfItsOwnPodIsUsed(@TempDir Path mounted) throws IOException {
        try (Rig own = newRig()) {
            Pool pool = pool(own);
            URI server = URI.create(pool.account().getMasterUrl());
            Path token =
                    Files.writeString(mounted.resolve("token"), pool.account().getAutoOAuthToken());
            Path authority = Files.write(
                    mounted.resolve("ca.crt"),
                    Base64.getDecoder().decode(pool.account().getCaCertData()));
            own.start(
                    "KUBECONFIG", mounted.resolve("absent").toString(),
                    "KUBERNETES_SERVICE_HOST", server.getHost(),
                    "KUBERNETES_SERVICE_PORT", String.valueOf(server.getPort()),
                    "KUBERNETES_CERTS_CA_FILE", authority.toString(),
                    "KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN", token.toString());
            Node node = pool.node("");

            own.use(node);
            own.release(node);

            assertThat(own.outcomes(node)).containsExactly(READY, GONE);
        }
    }

    private static double owned(MeterRegistry meters) {
        return meters.get("podpool.launcher.nodes").gauge().value();
    }

    private static ConfigInForce configOf(Pool pool) {
        Provider provider = Provider.newBuilder()
                .setName(pool.site().getProvider())
                .setContext(pool.site().getContext())
                .setPools(List.of(dev.podpool.events.Pool.newBuilder()
                        .setName(pool.name())
                        .build()))
                .build();
        Config config = Config.newBuilder().setProviders(List.of(provider)).build();
        return new ConfigInForce(pool.rig().installation, 1L, ConfigSource.APPLIED, config, null, List.of());
    }
}
