package dev.podpool.config;

import static dev.podpool.config.ConfigTexts.config;
import static dev.podpool.config.ConfigTexts.errors;
import static dev.podpool.config.ConfigTexts.json;
import static dev.podpool.config.ConfigTexts.minimal;
import static dev.podpool.config.ConfigTexts.notes;
import static dev.podpool.config.ConfigTexts.pod;
import static dev.podpool.config.ConfigTexts.pool;
import static dev.podpool.config.ConfigTexts.template;
import static dev.podpool.config.ConfigTexts.yaml;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that Nodepool's validator refuses, but that its launcher runs with a clear meaning. */
class AsNodepoolRunsItTest {
    @Test
    void sizesBesideASpecAreCountedAndLeaveThePodAlone() {
        String spec = "{containers: [{resources: {requests: {cpu: '3', memory: 1Gi}}}]}";
        String file = yaml(
                "",
                "default-label-storage: 7",
                "spec: " + spec + ", cpu: 2, memory: 4096, storage: 5, gpu: 1, gpu-resource: a.io/gpu, image: b");

        assertThat(template(file).getResources())
                .isEqualTo(Map.of("cores", 3.0, "ram", 4096.0, "ephemeral-storage", 5.0, "a.io/gpu", 1.0));
        assertThat(pod(file).at("/containers/0"))
                .isEqualTo(json("{\"resources\": {\"requests\": {\"cpu\": \"3\", \"memory\": \"1Gi\"}}}"));
        assertThat(notes(file)).contains("skipped image: the label's spec alone shapes its pod, as in Nodepool");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "  - {name: vm, cloud: a}\n  - {name: vm, driver: static}",
                "  - {name: vm, rate: 1, rate: 2, pools: [{a: b, a: c}]}",
                "diskimages: [{name: a, name: b}]\ndiskimages: []",
                "labels: [{name: vm, min-ready: 1}, {name: vm, min-ready: 2, image: a, providers: [b]}]",
                "extra-labels: [{provider: ci, pool: main, labels: [{name: small, image: busybox}]}]",
                "cron: {check: '*/15 * * * *'}\nzmq-publishers: []"
            })
    void whatConcernsNoPodChangesNothing(String more) {
        assertThat(config(minimal() + more)).isEqualTo(config(minimal()));
    }

    @Test
    void anotherDriversKeysAndAKeyThatIsRepeatedAlikeChangeNothing() {
        String file = yaml("rate: 0.5, boot-timeout: 60", "host-key-checking: false", "username: zuul, image: busybox");

        assertThat(config(file)).isEqualTo(config(minimal()));
        assertThat(notes(file)).contains("skipped rate, boot-timeout, which only other drivers read");
    }

    @Test
    void aPodProviderSharesItsNameWithNoOther() {
        assertThat(errors(minimal() + "  - {name: ci, driver: static}"))
                .containsExactly("nodepool.yaml:5: provider \"ci\" is already defined at nodepool.yaml:2");
    }

    @Test
    void infinityIsNoLimitAndLiftsADefault() {
        assertThat(pool(yaml("max-cores: 4, max-servers: 2", "max-cores: .inf", ""))
                        .getLimits())
                .isEqualTo(Map.of("pods", 2.0));
    }

    @Test
    void theSpellingThatNodepoolReadsCountsAndAVariableNeedsNoValue() {
        String file = yaml("", "default-label-extra_resources: {seats: 2}", "env: [{name: A}]");

        assertThat(template(file).getResources()).isEqualTo(Map.of("seats", 2.0));
        assertThat(pod(file).at("/containers/0/env/0")).isEqualTo(json("{\"name\": \"A\", \"value\": \"\"}"));
    }

    @Test
    void aProviderNeedsNoPools() {
        assertThat(notes(minimal() + "  - {name: later, driver: kubernetes}"))
                .contains("provider \"later\" has no pools");
    }
}
