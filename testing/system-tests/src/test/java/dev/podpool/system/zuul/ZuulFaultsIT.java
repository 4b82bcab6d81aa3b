package dev.podpool.system.zuul;

import static dev.podpool.testbed.Installation.eventually;
import static dev.podpool.testbed.Installation.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.door.AllocatorLink;
import dev.podpool.door.DoorKey;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestStatus;
import dev.podpool.request.access.Secrets;
import dev.podpool.zuul.ZuulBridge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Whatever happens to the bridge or to ZooKeeper, no request is lost and no running job loses its pod. */
class ZuulFaultsIT extends WithZuul {
    @Test
    void aSuccessorAdoptsWhatRunsWhatLaunchesAndWhatWaits() {
        var metrics = new SimpleMeterRegistry();

        var secrets = new Secrets(site.podpool.standalone().adminTokenFile().getParent());
        String running = zuul.startJob("instant");
        String launching;
        String waiting;

        try (var link = new AllocatorLink(site.podpool.kafka());
                var replica = ZuulBridge.start(link, new DoorKey(secrets.sealingKey(), "zuul"), metrics)) {
            eventually().until(() -> replica.ready() && is(metrics, "connected"));
            assertThat(is(metrics, "leading")).isFalse();
            eventually().pollInterval(Duration.ofSeconds(2)).until(() -> deposeUnlessLeading(metrics));
            launching = zuul.ask("slow");
            zuul.await(launching, "pending");
            waiting = zuul.ask("instant");
            site.awaitWaiting(waiting);
        }
        eventually().until(() -> !session.children("requests-lock/" + launching).isEmpty());
        zuul.delete(launching);
        String next = zuul.accept(waiting).get(0);

        assertThat(site.node(running).getState()).isEqualTo(NodeState.IN_USE);
        assertThat(site.node(next).getRequestId()).as("its first round").endsWith(":1");
        zuul.giveBack(running, next);
    }

    private static boolean deposeUnlessLeading(MeterRegistry metrics) {
        boolean leading = is(metrics, "leading");
        if (!leading) {
            session.children("elections").forEach(seat -> session.delete("elections/" + seat));
        }
        return leading;
    }

    private static boolean is(MeterRegistry metrics, String gauge) {
        return metrics.get("podpool.zuul." + gauge).gauge().value() == 1;
    }

    @Test
    void aShortOutageAndOneThatExpiresTheBridgesSessionCostNothing() {
        for (Duration outage : List.of(Duration.ZERO, Duration.ofSeconds(10))) {
            String running = zuul.startJob("instant");
            RequestStatus filler = site.podpool.request("instant");
            String waiting = zuul.ask("instant");
            site.awaitWaiting(waiting);

            site.zooKeeper.kill();
            get(site.podpool.client().release(filler.getId()));
            eventually()
                    .during(outage)
                    .until(() ->
                            site.explain(waiting).at("/request/state").asText().equals("fulfilled"));
            site.zooKeeper.resume();
            eventually().ignoreExceptions().until(() -> !session.children("nodes")
                    .isEmpty());

            String next = zuul.accept(waiting).get(0);
            assertThat(site.node(running).getState()).isEqualTo(NodeState.IN_USE);
            zuul.giveBack(running, next);
        }
    }

    @Test
    void requestNamesThatRepeatAfterAWipeAreNewRequests() {
        for (int wipe = 0; wipe < 2; wipe++) {
            eventually().until(() -> !session.children("components/pool").isEmpty());
            session.delete("requests");
            String id = zuul.ask("instant");
            assertThat(id).isEqualTo("200-0000000000");
            String node = zuul.accept(id).get(0);
            assertThat(site.node(node).getRequestId()).as("its first round").endsWith(":1");
            zuul.giveBack(node);
        }
    }

    @Test
    void aJobOutlivesAConfigThatDropsZooKeeperOrNamesAnother() {
        String running = zuul.startJob("instant");
        String id = site.node(running).getRequestId();
        for (String slip : List.of("", site.zooKeeper.yaml("/typo"))) {
            site.podpool.reconfigure(slip + ZuulSite.POOLS);
            eventually().until(() -> leaseOf(id) == 86_400);
            eventually().until(() -> zuul.pools().size() == (slip.isEmpty() ? 0 : 1));
            String meanwhile = zuul.ask("instant");

            site.podpool.reconfigure(site.config());
            eventually().until(() -> leaseOf(id) == 0);
            zuul.giveBack(zuul.accept(meanwhile).get(0));
        }
        assertThat(site.node(running).getState()).isEqualTo(NodeState.IN_USE);
        zuul.giveBack(running);
    }

    private static int leaseOf(String id) {
        return get(site.podpool.client().explain(id)).getStatus().getLeaseSeconds();
    }
}
