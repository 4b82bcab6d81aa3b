package dev.podpool.config;

import static dev.podpool.config.ConfigTexts.config;
import static dev.podpool.config.ConfigTexts.minimal;
import static dev.podpool.config.ConfigTexts.notes;
import static dev.podpool.config.ConfigTexts.pool;
import static dev.podpool.config.ConfigTexts.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.config.LoadedConfig.Webapp;
import dev.podpool.events.Isolation;
import dev.podpool.events.Label;
import dev.podpool.events.Provider;
import dev.podpool.events.Tenant;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProvidersTest {
    @Test
    void theDefaultsAreThoseOfTheSchema() {
        Provider provider = config(minimal()).getProviders().get(0);

        assertThat(provider)
                .isEqualTo(Provider.newBuilder()
                        .setName("ci")
                        .setContext("here")
                        .setIsolation(Isolation.newBuilder().build())
                        .setPools(provider.getPools())
                        .build());
        assertThat(notes(minimal())).isEmpty();
    }

    @Test
    void isolationTakesPodNetworksOrIsSwitchedOff() {
        assertThat(config(yaml("pod-networks: [10.42.0.0/16, 'fd00::/48']", "", ""))
                        .getProviders()
                        .get(0)
                        .getIsolation()
                        .getPodNetworks())
                .containsExactly("10.42.0.0/16", "fd00::/48");
        assertThat(config(yaml("isolate-tenants: false", "", ""))
                        .getProviders()
                        .get(0)
                        .getIsolation())
                .isNull();
        assertThat(ConfigTexts.errors(yaml("pod-networks: [10.42.0.0, 300.0.0.0/8]", "", "")))
                .hasSize(2);
    }

    @Test
    void aWarmNodesAgeIsBoundedIfWhatItWasMadeFromCanChange() {
        String pinned = "image: 'a@sha256:00'";
        Map<String, Integer> ages = Map.of(
                "image: 'a:1'",
                3600,
                pinned,
                0,
                pinned + ", env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: b}}}]",
                3600);
        ages.forEach((label, seconds) -> {
            String providers = yaml("openshiftpods", "", "", label);
            assertThat(config(providers + "labels: [{name: small, min-ready: 1}]")
                            .getLabels()
                            .get(0)
                            .getMaxReadyAgeSeconds())
                    .isEqualTo(seconds);
            assertThat(config(providers + "labels: [{name: small, min-ready: 1, max-ready-age: 0}]")
                            .getLabels()
                            .get(0)
                            .getMaxReadyAgeSeconds())
                    .isZero();
        });
    }

    @Test
    void theProvidersOwnKeysAreRead() {
        String keys = "launch-retries: 0, launch-timeout: 30, max-concurrency: 5, shared-credentials: jobs";

        assertThat(config(yaml(keys, "", "")).getProviders().get(0))
                .returns(0, Provider::getLaunchRetries)
                .returns(30, Provider::getLaunchTimeoutSeconds)
                .returns(5, Provider::getMaxConcurrency)
                .returns("jobs", Provider::getSharedCredentials);
        assertThat(config(yaml("max-concurrency: -1", "", ""))
                        .getProviders()
                        .get(0)
                        .getMaxConcurrency())
                .isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # provider's keys                    | pool's keys                 | totals           | the pool's limits
            max-pods: 4                          | ''                          | {pods=4.0}       | {}
            max-volume-gb: 1Ti                   | max-volume-gb: 5            | {volume-gb=1024.0} | {volume-gb=5.0}
            max-volumes: 3                       | max-volumes: 2              | {volumes=3.0}    | {volumes=2.0}
            max-servers: 4                       | ''                          | {}               | {pods=4.0}
            max-servers: 4                       | max-servers: 6              | {}               | {pods=6.0}
            max-servers: 4, max-projects: 5      | ''                          | {}               | {pods=4.0}
            ''                                   | max-servers: 6, max-pods: 3 | {}               | {pods=3.0}
            ''                                   | max-servers: -1             | {}               | {pods=0.0}
            max-cores: 8, max-ram: 1Gi           | max-cores: 1.5              | {}               | {cores=1.5, ram=1024.0}
            max-resources: {a: 1, b: 2}          | max-resources: {b: 3}       | {}               | {a=1.0, b=3.0}
            max-resources: {cpu: 2, memory: 1Gi} | ''                          | {}               | {cores=2.0, ram=1024.0}
            """)
    void everyWrittenLimitHoldsWithEveryDriver(String provider, String pool, String totals, String poolLimits) {
        for (String driver : new String[] {"openshiftpods", "kubernetes", "openshift"}) {
            Provider read = config(yaml(driver, provider, pool, "image: a"))
                    .getProviders()
                    .get(0);

            assertThat(read.getLimits()).hasToString(totals);
            assertThat(read.getPools().get(0).getLimits()).hasToString(poolLimits);
        }
    }

    @Test
    void aLimitThatNothingCountsAgainstIsPointedOut() {
        assertThat(notes(yaml("", "max-cores: 4, max-ram: 512", "memory: 64")))
                .containsExactly(
                        "the limit on \"cores\" holds nothing back: no label asks for any, so only what the cluster adds counts");
    }

    @Test
    void aPoolInheritsPriorityAndKeepsItsAttributes() {
        assertThat(pool(yaml("priority: 7", "", "")).getPriority()).isEqualTo(7);
        assertThat(pool(yaml("priority: 7", "priority: 8", "")).getPriority()).isEqualTo(8);
        assertThat(pool(yaml("", "node-attributes: {zone: 01, tags: [a, 2]}", ""))
                        .getAttributes())
                .isEqualTo(Map.of("zone", "01", "tags", "[\"a\",2]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            null                 |
            ""                   | ''
            {}                   | ''
            " b = 2 , a.io/c= "  | a.io/c=,b=2
            {b: 2, a: true}      | a=true,b=2
            """)
    void aNamespaceSelectorIsAbsentEmptyOrPairs(String written, String expected) {
        assertThat(pool(yaml("", "namespace-node-selector: " + written, "")).getNamespaceNodeSelector())
                .isEqualTo(expected);
    }

    @Test
    void theTopLevelKeysAreRead() {
        var loaded = ConfigLoader.parse(minimal() + """
                labels: [{name: small, min-ready: 2, max-ready-age: 60}]
                max-hold-age: 90
                webapp: {port: 9000, listen_address: 0.0.0.0, public-listings: yes}
                namespaces: [{name: etcd, node-selector: ""}]
                tenant-resource-limits:
                  - {tenant-name: blue, weight: 2.5, max-servers: 3, max-volume-gb: 9, a.io/gpu: 1}
                """);

        assertThat(loaded.config().getLabels()).containsExactly(new Label("small", 2, 60));
        assertThat(loaded.config().getMaxHoldAgeSeconds()).isEqualTo(90);
        assertThat(loaded.config().getPublicListings()).isTrue();
        assertThat(loaded.config().getNamespaceNodeSelectors()).isEqualTo(Map.of("etcd", ""));
        assertThat(loaded.config().getTenants())
                .containsExactly(
                        new Tenant("blue", 2.5, Map.of("pods", 3.0, "volume-gb", 9.0, "a.io/gpu", 1.0), null, null));
        assertThat(loaded.webapp()).isEqualTo(new Webapp(Optional.of(9000), Optional.of("0.0.0.0")));
    }

    @Test
    void whatBelongsToVirtualMachinesIsSkippedAndNamed() {
        String mixed = minimal() + """
                  - {name: cloud, region-name: "%(NODEPOOL_UNSET)", pools: [{name: A_B, labels: [{name: vm}]}]}
                diskimages: [{name: base}]
                images-dir: /images
                labels: [{name: vm, min-ready: 2}]
                extra-labels: [{provider: cloud, pool: A_B, labels: [{name: big, flavor-name: x}]}]
                """;

        assertThat(config(mixed)).isEqualTo(config(minimal()));
        assertThat(notes(mixed))
                .containsExactly(
                        "skipped the image builder's diskimages, images-dir",
                        "skipped provider \"cloud\": its driver \"openstack\" makes no pods",
                        "skipped the min-ready of \"vm\": no pod provider offers it");
    }

    @Test
    void theExampleIsValidAndNeedsNoNotes() {
        var loaded = ConfigLoader.load(Path.of("../../examples/nodepool.yaml"), Optional.empty(), Map.of());

        assertThat(loaded.notes()).isEmpty();
    }
}
