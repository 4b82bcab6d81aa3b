package dev.podpool.operator.parts;

import static java.util.stream.Collectors.joining;

import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.PartPlan;
import io.fabric8.kubernetes.api.model.AffinityBuilder;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The managed ensemble: three members that speak only TLS. Names and folders are those of the existing operator. */
final class ZooKeeperPart {
    static final String SERVER_SECRET = "zookeeper-server-tls";

    private static final String NAME = "zookeeper";
    private static final String HEADLESS = "zookeeper-headless";
    /** The name differs from {@code zookeeper}, the config map whose probes an adopted ensemble's old members still run. */
    private static final String SETTINGS_NAME = "zookeeper-settings";

    private static final int MEMBERS = 3;
    private static final Map<String, String> LABELS = Map.of("app", NAME, "release", NAME, "component", "server");

    /** Peers are not checked by name: that takes a reverse look-up, which gives any of a pod's names, or none yet. */
    private static final String SETTINGS = """
            dataDir=/data
            dataLogDir=/data/log
            tickTime=2000
            initLimit=10
            syncLimit=10
            maxClientCnxns=60
            autopurge.snapRetainCount=3
            autopurge.purgeInterval=2
            admin.enableServer=false
            4lw.commands.whitelist=srvr,ruok,mntr
            secureClientPort=2281
            serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
            ssl.keyStore.location=/keystore/server.pem
            ssl.trustStore.location=/tls/server/ca.crt
            ssl.trustStore.type=PEM
            sslQuorum=true
            quorumListenOnAllIPs=true
            ssl.quorum.keyStore.location=/keystore/server.pem
            ssl.quorum.trustStore.location=/tls/server/ca.crt
            ssl.quorum.trustStore.type=PEM
            ssl.quorum.hostnameVerification=false
            """
            + IntStream.range(0, MEMBERS)
                    .mapToObj(
                            ordinal -> "server.%s=%s-%s.%s:2888:3888\n".formatted(ordinal + 1, NAME, ordinal, HEADLESS))
                    .collect(joining());

    private static final String START = """
            set -e
            echo $((${HOSTNAME##*-} + 1)) >/data/myid
            cat /tls/server/tls.key /tls/server/tls.crt >/keystore/server.pem
            exec zkServer.sh start-foreground /settings/zoo.cfg
            """;

    /** A member names its mode only while it is in a quorum, so a rolling restart never takes the quorum away. */
    private static final String READY = """
            echo srvr | openssl s_client -quiet -connect 127.0.0.1:2281 \\
              -CAfile /tls/server/ca.crt -cert /tls/server/tls.crt -key /tls/server/tls.key 2>/dev/null | grep Mode
            """;

    private ZooKeeperPart() {}

    static List<String> dnsNames(String namespace) {
        String suffix = "." + namespace + ".svc.cluster.local";
        var names =
                new ArrayList<>(List.of(NAME, NAME + "." + namespace, NAME + "." + namespace + ".svc", NAME + suffix));
        for (int ordinal = 0; ordinal < MEMBERS; ordinal++) {
            String member = NAME + "-" + ordinal;
            names.addAll(List.of(member, member + "." + HEADLESS, member + "." + HEADLESS + suffix));
        }
        return names;
    }

    static void plan(PartPlan part, OperatorImages images) {
        if (!ZooKeeperAccess.isManaged(part.spec())) {
            ZooKeeperAccess.of(part);
            String why = "because spec.zookeeper.hosts names an external ensemble; the claims stay";
            part.retire(NAME, List.of(StatefulSet.class, Service.class, PodDisruptionBudget.class), why);
            part.retire(HEADLESS, List.of(Service.class), why);
            part.retire(SETTINGS_NAME, List.of(ConfigMap.class), why);
            return;
        }
        Workload members = members(part, images);
        StatefulSet set = members.statefulSet(MEMBERS, Workload.PARALLEL);
        set.getSpec().setServiceName(HEADLESS);
        part.want(new ConfigMapBuilder()
                .withMetadata(Workload.metadata(SETTINGS_NAME, LABELS))
                .addToData("zoo.cfg", SETTINGS)
                .addToData("start", START)
                .addToData("ready", READY)
                .build());
        part.want(members.headlessService(HEADLESS));
        Service service = members.service("ClusterIP", ZooKeeperAccess.PORT);
        service.getSpec().getPorts().get(0).setName("client");
        part.want(service);
        part.want(new PodDisruptionBudgetBuilder()
                .withMetadata(Workload.metadata(NAME, LABELS))
                .withNewSpec()
                .withSelector(members.selector())
                .withNewMaxUnavailable(1)
                .endSpec()
                .build());
        part.want(set);
    }

    private static Workload members(PartPlan part, OperatorImages images) {
        Workload members = new Workload(part, NAME, LABELS, NAME, images.zookeeper())
                .runAs(1000)
                .placed(part.spec().zookeeper())
                .port("client", ZooKeeperAccess.PORT)
                .port("election", 3888)
                .port("server", 2888)
                .env("ZK_SERVER_HEAP", "2048")
                .env("JMXDISABLE", "true")
                .claim(new ClaimTemplate("data", part.spec().zookeeper().storageClassName(), "5Gi"), "/data")
                .secret(SERVER_SECRET, SERVER_SECRET, "/tls/server")
                .scratch("keystore", "/keystore")
                .volume(
                        new VolumeBuilder()
                                .withName("settings")
                                .withNewConfigMap()
                                .withName(SETTINGS_NAME)
                                .endConfigMap()
                                .build(),
                        "/settings",
                        true)
                .readyWhen(Workload.execProbe("sh", "/settings/ready"))
                .restartOn(SETTINGS + START)
                .restartOn(part.secret(SERVER_SECRET).digest());
        members.container.setCommand(List.of("sh", "/settings/start"));
        members.pod.setTerminationGracePeriodSeconds(1800L);
        members.pod.setAffinity(new AffinityBuilder()
                .withNewPodAntiAffinity()
                .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                .withWeight(100)
                .withNewPodAffinityTerm()
                .withLabelSelector(members.selector())
                .withTopologyKey("kubernetes.io/hostname")
                .endPodAffinityTerm()
                .endPreferredDuringSchedulingIgnoredDuringExecution()
                .endPodAntiAffinity()
                .build());
        return members;
    }
}
