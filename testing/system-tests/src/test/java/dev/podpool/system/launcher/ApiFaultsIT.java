package dev.podpool.system.launcher;

import static dev.podpool.events.NodePhase.FAILED;
import static dev.podpool.events.NodePhase.GONE;
import static dev.podpool.events.NodePhase.LOST;
import static dev.podpool.events.NodePhase.READY;
import static dev.podpool.events.NodePhase.STARTING;
import static dev.podpool.events.NodePhase.STUCK;
import static dev.podpool.system.launcher.Pool.INSTANT;
import static dev.podpool.system.launcher.Rig.eventually;
import static dev.podpool.system.launcher.Rig.steadily;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.CredentialOrder;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.launcher.manifests.ObjectNames;
import dev.podpool.system.launcher.ApiProxy.Call;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.InstantKubelet;
import io.fabric8.kubernetes.client.Config;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A launcher whose calls to a real API server are throttled, lost, held up or refused on the way. */
class ApiFaultsIT extends WithBroker {
    /** A pool of instant pods behind a proxy. */
    private record Stage(Pool pool, ApiProxy proxy, InstantKubelet kubelet) implements AutoCloseable {
        static Stage on(Rig rig) {
            var proxy = new ApiProxy(Cluster.shared());
            Pool pool = WithBroker.pool(rig).through(proxy.address());
            return new Stage(pool, proxy, pool.instantPods());
        }

        Node node() {
            return pool.node(INSTANT);
        }

        /** Holds each create back until the latch opens. */
        CountDownLatch holdCreates() {
            var open = new CountDownLatch(1);
            proxy.handler = call -> {
                if (call.is("POST", "pods")) {
                    open.await();
                }
                call.forward();
            };
            return open;
        }

        @Override
        public void close() {
            kubelet.close();
            proxy.close();
        }
    }

    @Case
    void aPlainPodCostsOneCreateAndOneDelete() {
        try (var stage = Stage.on(rig)) {
            Node first = stage.node();
            rig.use(first);
            rig.release(first);
            eventually(() -> stage.proxy.count("WATCH", "events") > 0);
            stage.proxy.calls.clear();

            List<Node> nodes = Stream.generate(stage::node).limit(10).toList();
            nodes.forEach(rig::use);
            steadily(() -> stage.proxy.calls.size() == 10);
            nodes.forEach(rig::release);

            assertThat(stage.proxy.calls).hasSize(20);
            assertThat(stage.proxy.count("POST", "pods")).isEqualTo(10);
            assertThat(stage.proxy.count("DELETE", "pods")).isEqualTo(10);
        }
    }

    @Case
    void aPreparedWarmNodesCredentialCostsOneCall() {
        try (var stage = Stage.on(rig)) {
            ShippedRoles.grant(Cluster.shared(), stage.pool.name(), "openshiftpods-credentials");
            Node node = stage.node();
            node.setCredentialOrdered(true);
            rig.expect(rig.order(node), READY);
            Node warm = rig.order(node, NodeState.READY);
            eventually(() -> stage.proxy.count("POST", "rolebindings") == 1);
            stage.proxy.calls.clear();

            SealingKey key = SealingKey.generate();
            rig.order(Node.newBuilder(warm)
                    .setRequestId("job")
                    .setCredentialOrder(new CredentialOrder(key.publicKey(), null))
                    .build());

            eventually(() -> rig.reports(node).stream().anyMatch(status -> status.getCredential() != null));
            assertThat(stage.proxy.calls)
                    .filteredOn(call -> call.startsWith("POST"))
                    .singleElement()
                    .asString()
                    .endsWith("/token");
            rig.release(node);
            assertThat(Cluster.shared()
                            .admin()
                            .serviceAccounts()
                            .inNamespace(stage.pool.name())
                            .withName(ObjectNames.pod(node, 1))
                            .get())
                    .isNull();
        }
    }

    @Case
    void throttlingConflictsAndServerErrorsSpendNoAttempt() {
        try (var stage = Stage.on(rig)) {
            List<Instant> creates = new CopyOnWriteArrayList<>();
            stage.proxy.handler = call -> {
                switch (call.is("POST", "pods") && creates.add(Instant.now()) ? creates.size() : 0) {
                    case 1 -> call.throttle(2);
                    case 2 -> call.refuse(409, "Operation cannot be fulfilled on clusterresourcequotas \"ci\"");
                    case 3 -> call.refuse(500, "etcdserver: request timed out");
                    case 4 -> call.answer(502, "<html>Bad Gateway</html>");
                    default -> call.forward();
                }
            };
            Node node = stage.node();

            rig.use(node);

            assertThat(rig.outcomes(node)).containsExactly(READY);
            assertThat(creates).hasSize(5);
            assertThat(Duration.between(creates.get(0), creates.get(1))).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
        }
    }

    @Case
    void aCreateWhoseAnswerIsLostIsAdoptedOrDeletedWithoutAWatchToTell() {
        try (var stage = Stage.on(rig)) {
            var answered = new AtomicBoolean();
            stage.proxy.handler = call -> {
                if (call.is("WATCH", "pods")) {
                    call.begin(200);
                    new CountDownLatch(1).await();
                } else if (call.is("POST", "pods") && !answered.get()) {
                    call.send().body().close();
                    call.refuse(504, "the request timed out");
                } else {
                    call.forward();
                }
            };
            Node cancelled = rig.order(stage.node());
            Node adopted = rig.order(stage.node());
            eventually(() -> stage.pool.pods().size() == 2);

            rig.order(cancelled, NodeState.DELETING);
            eventually(() -> stage.pool.pod(cancelled).get() == null);
            answered.set(true);

            rig.expect(adopted, STARTING, "the pod is pending");
            rig.expect(cancelled, GONE);
            assertThat(stage.pool.pods()).hasSize(1);
        }
    }

    @Case
    void aCancelInMidCreateWaitsForThePodAndRemovesIt() {
        try (var stage = Stage.on(rig)) {
            CountDownLatch open = stage.holdCreates();
            Node node = rig.order(stage.node());
            eventually(() -> stage.proxy.count("POST", "pods") == 1);

            rig.order(node, NodeState.DELETING);
            steadily(() -> rig.outcomes(node).isEmpty());
            open.countDown();

            rig.expect(node, GONE);
            assertThat(stage.proxy.count("DELETE", "pods")).isEqualTo(1);
            assertThat(stage.pool.pods()).isEmpty();
        }
    }

    @Case
    void aClusterThatHangsGetsNoMoreCallsThanItsLimitAndSlowsNoOther() {
        var meters = new SimpleMeterRegistry();
        try (Rig own = newRig();
                var hanging = Stage.on(own);
                var well = Stage.on(own)) {
            own.start(meters, "PODPOOL_LAUNCHER_CALLS", "3");
            CountDownLatch open = hanging.holdCreates();
            List<Node> nodes =
                    Stream.generate(hanging::node).limit(10).map(own::order).toList();
            eventually(() -> hanging.proxy.count("POST", "pods") == 3);

            own.use(well.node());
            assertThat(hanging.proxy.count("POST", "pods")).isEqualTo(3);
            assertThat(meters.get("podpool.launcher.calls.in.flight")
                            .tag("context", hanging.pool.name())
                            .gauge()
                            .value())
                    .isEqualTo(3);

            open.countDown();
            nodes.forEach(node -> own.expect(node, READY));
            // The account may not see hosts, which must not look like a cluster that refuses calls.
            eventually(() -> meters.find("podpool.launcher.calls")
                            .tag("code", "403-optional")
                            .timer()
                    != null);
        }
    }

    @Case
    void aClusterOutOfReachFailsTheAttemptOnlyAtItsTimeout() {
        try (var stage = Stage.on(rig)) {
            stage.proxy.handler = call -> call.refuse(503, "no backend is available");
            Node node = stage.node();
            node.getLaunch().setTimeoutSeconds(5);

            rig.order(node);

            rig.expect(node, FAILED, "launch-timeout of 5 s: no backend is available");
            rig.release(node);
        }
    }

    @Case
    void aDeleteThatFailsIsNeverTakenForDone() {
        try (Rig own = newRig();
                var stage = Stage.on(own)) {
            own.start("PODPOOL_LAUNCHER_STUCK_SECONDS", "1");
            Node node = stage.node();
            own.use(node);
            stage.proxy.handler = call -> call.refuse(500, "etcd is down");

            own.order(node, NodeState.DELETING);

            own.expect(node, STUCK, "etcd is down");
            assertThat(own.outcomes(node)).doesNotContain(GONE);
            stage.proxy.handler = Call::forward;
            own.expect(node, GONE);
            assertThat(stage.pool.pods()).isEmpty();
        }
    }

    @Case
    void aWatchThatIsCutRightAfterAnEventGoesOn() throws IOException {
        servesThrough(Relay.Fault.CUT);
    }

    @Case
    void aWatchWhoseConnectionFallsSilentGoesOn() throws IOException {
        servesThrough(Relay.Fault.SILENCE);
    }

    private void servesThrough(Relay.Fault fault) throws IOException {
        Pool pool = pool(rig);
        try (var relay = new Relay(Cluster.shared());
                var kubelet = pool.instantPods()) {
            Config account = pool.account();
            rig.kubeconfig.put(
                    pool.name(),
                    new Credential(relay.address(), account.getCaCertData(), false, account.getAutoOAuthToken()));
            Node before = pool.node(INSTANT);
            rig.use(before);

            relay.strike(fault);
            pool.pod(before).edit(pod -> pod.edit()
                    .editMetadata()
                    .addToLabels("an", "event")
                    .endMetadata()
                    .build());
            pool.pod(before).delete();

            rig.expect(before, LOST);
            rig.use(pool.node(INSTANT));
        }
    }

    @Case
    void aDeletionThatAnExpiredWatchMissedIsFoundByANewList() {
        try (var stage = Stage.on(rig)) {
            Node node = stage.node();
            rig.use(node);
            var deleted = new CountDownLatch(1);
            var expired = new AtomicBoolean();
            stage.proxy.handler = call -> {
                if (call.is("WATCH", "pods") && !expired.getAndSet(true)) {
                    deleted.await();
                    call.answer(200, Map.of("type", "ERROR", "object", ApiProxy.status(410, "too old")));
                } else {
                    call.forward();
                }
            };
            stage.proxy.cutWatches();
            eventually(expired::get);

            stage.pool.pod(node).delete();
            deleted.countDown();

            rig.expect(node, LOST);
        }
    }

    @Case
    void aPodThatOnlyALaggingWatchStillShowsIsNoStray() {
        try (var stage = Stage.on(rig)) {
            Node node = stage.node();
            rig.use(node);
            var frozen = new AtomicBoolean();
            stage.proxy.handler = call -> {
                if (call.is("WATCH", "pods")) {
                    call.begin(200);
                    frozen.set(true);
                    new CountDownLatch(1).await();
                }
                call.forward();
            };
            stage.proxy.cutWatches();
            eventually(frozen::get);
            stage.pool.pod(node).withGracePeriod(0).delete();
            stage.proxy.calls.clear();

            rig.order(node, NodeState.DELETED);
            eventually(() -> stage.proxy.count("GET", "pods") > 0);
            steadily(() -> rig.outcomes(node).equals(List.of(READY)));
        }
    }

    @Case
    void aTokenThatStopsWorkingIsReadAgain() {
        try (var stage = Stage.on(rig)) {
            rig.kubeconfig.put(stage.pool.name(), stage.proxy.address(), "expired");
            var rotated = new AtomicBoolean();
            stage.proxy.handler = call -> {
                if (!rotated.getAndSet(true)) {
                    stage.pool.through(stage.proxy.address());
                }
                call.forward();
            };
            Node node = stage.node();

            rig.use(node);

            assertThat(rig.outcomes(node)).containsExactly(READY);
        }
    }
}
