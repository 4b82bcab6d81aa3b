package dev.podpool.reconciler.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.config.ConfigLoader;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConfigDiffTest {
    private static List<String> changes(String poolBefore, String poolAfter) {
        String yaml = "providers: [{name: ci, driver: kubernetes, pools: [{name: main, %s}]}]";
        return ConfigDiff.between(
                        ConfigLoader.parse(yaml.formatted(poolBefore)).config(),
                        ConfigLoader.parse(yaml.formatted(poolAfter)).config())
                .stream()
                .map(change -> change.toString().replace("providers[ci].pools[main]", ""))
                .toList();
    }

    @Test
    void namesEachChangeDownToTheFieldOfAPod() {
        assertThat(
                        changes(
                                "max-servers: 10, labels: [{name: a, image: old}, {name: b, image: x}]",
                                "max-servers: 5, namespace-node-selector: '', labels: [{name: c, image: x}, {name: a, image: new}]"))
                .containsExactly(
                        "~ .limits.pods: 10 -> 5",
                        "~ .templates[a].podSpec.containers[a].image: \"old\" -> \"new\"",
                        "- .templates[b]",
                        "+ .templates[c]",
                        "+ .namespaceNodeSelector: \"\"");
    }

    @Test
    void anotherSpellingIsNoChangeButAnotherOrderIs() {
        assertThat(changes("max-ram: 1024", "max-ram: 1Gi")).isEmpty();
        assertThat(changes(
                        "labels: [{name: a, image: x}, {name: b, image: x}]",
                        "labels: [{name: b, image: x}, {name: a, image: x}]"))
                .containsExactly("~ .templates: one order -> another");
    }
}
