package dev.podpool.system.kafka;

import static dev.podpool.testbed.Installation.get;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.podpool.client.Commands;
import dev.podpool.client.PodpoolClient;
import dev.podpool.events.Config;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.kafka.TopicSetup;
import dev.podpool.launcher.LauncherService;
import dev.podpool.reconciler.ReconcilerService;
import dev.podpool.request.RequestService;
import dev.podpool.runtime.ServiceSettings;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Cluster;
import dev.podpool.testbed.Installation;
import dev.podpool.testbed.Scratch;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each service alone, against a broker that wants SASL, and allows only what the ACLs in the manual and a managed service do. */
class OutsideKafkaIT {
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final int PORT = EmbeddedBroker.freePort();

    @AutoClose
    private static final Scratch FOLDER = new Scratch();

    private static EmbeddedBroker broker;

    @BeforeAll
    static void startBroker() {
        broker = new EmbeddedBroker(
                FOLDER.resolve("kafka"),
                PORT,
                Map.of(
                        "listener.security.protocol.map",
                        "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                        "inter.broker.listener.name",
                        "PLAINTEXT",
                        "sasl.enabled.mechanisms",
                        "PLAIN",
                        "sasl.mechanism.inter.broker.protocol",
                        "PLAIN",
                        "listener.name.plaintext.plain.sasl.jaas.config",
                        PLAIN
                                + "username=admin password=right user_admin=right user_request=right user_launcher=right user_reconciler=right user_producer=right;",
                        "authorizer.class.name",
                        "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
                        "create.topic.policy.class.name",
                        ManagedPolicy.class.getName(),
                        "super.users",
                        "User:admin;User:ANONYMOUS"));
    }

    /** A stand-in for the strictest of what the managed services' manuals say. */
    public static final class ManagedPolicy implements CreateTopicPolicy {
        @Override
        public void validate(RequestMetadata topic) {
            topic.configs().forEach((key, value) -> {
                boolean allowed =
                        switch (key) {
                            case "cleanup.policy", "message.timestamp.type" -> true;
                            case "max.message.bytes" -> Long.parseLong(value) <= 8 << 20;
                            case "retention.ms" ->
                                Long.parseLong(value) >= Duration.ofHours(6).toMillis();
                            default -> false;
                        };
                if (!allowed && !topic.topic().startsWith("__")) {
                    throw new PolicyViolationException(key + " may not be " + value);
                }
            });
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    private static ServiceSettings settings(String prefix, String user, String password) {
        return new ServiceSettings(Map.of(
                "PODPOOL_KAFKA_BOOTSTRAP_SERVERS",
                broker.address(),
                "PODPOOL_KAFKA_SECURITY_PROTOCOL",
                "SASL_PLAINTEXT",
                "PODPOOL_KAFKA_SASL_MECHANISM",
                "PLAIN",
                "PODPOOL_KAFKA_SASL_JAAS_CONFIG",
                PLAIN + "username=" + user + " password=" + password + ";",
                "PODPOOL_TOPIC_PREFIX",
                prefix));
    }

    @Test
    void theThreeServicesServeAPodThroughSasl() throws Exception {
        grantAsDocumented();
        Cluster cluster = Cluster.shared();
        Path config = FOLDER.write(
                "nodepool.yaml", """
                providers:
                - {name: k8s, driver: openshiftpods, context: %s, pools: [{name: %s, labels: [{name: small, image: "%s"}]}]}
                """.formatted(cluster.context(), cluster.newNamespace("sasl"), cluster.image()));
        Function<String, ServiceSettings> as = user -> settings("ci.", user, "right")
                .with("KUBECONFIG", cluster.kubeconfig().toString())
                .with("PODPOOL_CONFIG", config.toString())
                .with("PODPOOL_HTTP_PORT", "0")
                .with("PODPOOL_SECRETS_DIR", FOLDER.resolve("secrets").toString())
                .with("PODPOOL_STATE_DIR", FOLDER.resolve("state").toString());
        var metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        try (var requests = RequestService.start(as.apply("request"), metrics);
                var launcher = LauncherService.start(as.apply("launcher"), metrics);
                var reconciler = ReconcilerService.start(as.apply("reconciler"), metrics, List.of());
                var client = new PodpoolClient(as.apply("producer").kafka())) {
            Installation.eventually().until(() -> requests.ready() && launcher.ready() && reconciler.ready());
            RequestStatus status =
                    get(client.request(PodpoolClient.nodes("small").build()));
            assertThat(status.getState()).isEqualTo(RequestState.FULFILLED);
            assertThat(get(client.release(status.getId())).getState()).isEqualTo(RequestState.RELEASED);
            try (var outsider = new Commands(as.apply("producer").kafka())) {
                assertThatThrownBy(() -> get(outsider.send(new ConfigChanged(
                                1L, ConfigSource.APPLIED, Config.newBuilder().build(), null))))
                        .hasMessageContaining("Not authorized");
            }
        }
    }

    /** The table in docs/security.md. */
    private static void grantAsDocumented() throws Exception {
        List<AclBinding> acls = new ArrayList<>();
        for (String service : List.of("request", "launcher", "reconciler")) {
            acls.addAll(allow(service, TOPIC, "*", DESCRIBE, DESCRIBE_CONFIGS, CREATE));
            acls.addAll(allow(service, TOPIC, "schemas", READ, WRITE));
        }
        acls.addAll(allow("request", TOPIC, "*", READ, WRITE));
        acls.addAll(allow("request", GROUP, "allocator", READ));
        acls.addAll(allow("request", TRANSACTIONAL_ID, "allocator*", WRITE, DESCRIBE));
        acls.addAll(allow("launcher", TOPIC, "nodes config", READ));
        acls.addAll(allow("launcher", TOPIC, "node-status", WRITE));
        acls.addAll(allow("launcher", GROUP, "launcher", READ));
        acls.addAll(allow("reconciler", TOPIC, "config replies kubelet-settings", READ));
        acls.addAll(allow("reconciler", TOPIC, "config-changes kubelet-settings findings", WRITE));
        acls.addAll(allow("producer", TOPIC, "requests", WRITE));
        acls.addAll(allow("producer", TOPIC, "request-status replies schemas", READ));
        try (Admin admin = settings("", "admin", "right").kafka().admin()) {
            admin.createAcls(acls).all().get();
            Installation.eventually()
                    .until(() -> admin.describeAcls(AclBindingFilter.ANY)
                                    .values()
                                    .get()
                                    .size()
                            == acls.size());
        }
    }

    private static List<AclBinding> allow(String user, ResourceType type, String names, AclOperation... operations) {
        return Stream.of(names.split(" "))
                .map(name -> new ResourcePattern(
                        type,
                        "ci." + name.replace("*", ""),
                        name.endsWith("*") ? PatternType.PREFIXED : PatternType.LITERAL))
                .flatMap(resource -> Stream.of(operations)
                        .map(operation -> new AclBinding(
                                resource,
                                new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW))))
                .toList();
    }

    @Test
    void topicsGetAsMuchAsAManagedServiceAllows() throws Exception {
        Kafka kafka = settings("managed.", "admin", "right").kafka();

        assertThat(TopicSetup.ensure(kafka).recordBytes()).isEqualTo(8 << 20);
        try (Admin admin = kafka.admin()) {
            var history = new ConfigResource(ConfigResource.Type.TOPIC, kafka.name(Topic.HISTORY));
            assertThat(admin.describeConfigs(List.of(history))
                            .all()
                            .get()
                            .get(history)
                            .get("retention.ms")
                            .value())
                    .isEqualTo(String.valueOf(Topic.HISTORY.retention().toMillis()));
        }
    }

    @Test
    void aWrongPasswordIsNamed() {
        assertThatThrownBy(() ->
                        TopicSetup.ensure(settings("other.", "admin", "wrong").kafka()))
                .hasMessageContaining("Invalid username or password");
    }

    @Test
    void topicsThatWouldSplitTheCountOrLoseStateAreRefused() throws Exception {
        Kafka kafka = settings("made-by-hand.", "admin", "right").kafka();
        try (Admin admin = kafka.admin()) {
            admin.createTopics(List.of(
                            new NewTopic(kafka.name(Topic.REQUESTS), 3, (short) 1),
                            new NewTopic(kafka.name(Topic.NODES), 4, (short) 1)))
                    .all()
                    .get();
        }
        assertThatThrownBy(() -> TopicSetup.ensure(kafka))
                .hasMessageContainingAll(
                        "topic made-by-hand.requests has 3 partitions and needs 1",
                        "topic made-by-hand.requests has message.timestamp.type=CreateTime and needs LogAppendTime",
                        "topic made-by-hand.nodes has cleanup.policy=delete and needs compact");
    }
}
