package dev.podpool.config;

import static dev.podpool.config.ConfigTexts.errors;
import static dev.podpool.config.ConfigTexts.minimal;
import static dev.podpool.config.ConfigTexts.yaml;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MistakesTest {
    @Test
    void allErrorsComeAtOnceWithFileLineAndCause() {
        assertThat(errors("""
                providers:
                  - name: ci
                    driver: openshiftpods
                    max-pod: 3
                    pools:
                      - name: main
                        labels:
                          - name: small
                            cpu: 1
                            image-pull: Sometimes
                            cpu: 2
                """))
                .containsExactly(
                        "nodepool.yaml:2: a provider needs \"context\"",
                        "nodepool.yaml:4: unknown key \"max-pod\" in a provider; did you mean \"max-pods\"?",
                        "nodepool.yaml:8: a label needs \"image\"",
                        "nodepool.yaml:10: image-pull must be one of IfNotPresent, Always, Never, not \"Sometimes\"",
                        "nodepool.yaml:11: duplicate key \"cpu\" on lines 9 and 11");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 | max-pods: ten                      | max-pods must be a whole number, not "ten"
            2 | max-pods: 1.5                      | must be a whole number
            2 | max-pods: 010                      | without a leading zero
            2 | 'max-pods: '                       | max-pods has no value
            2 | max-pods: [1]                      | must be a single value, not a list
            2 | max-pods: %(NODEPOOL_MAX)          | variable NODEPOOL_MAX, which is not set
            2 | launch-retries: -1                 | must be at least 0
            2 | launch-timeout: 99999999999        | must be at most
            3 | max_servers: 1                     | did you mean "max-servers"?
            3 | 'namespace-node-selector: '        | has no value
            3 | namespace-node-selector: a!=b      | must be key=value pairs
            3 | namespace-node-selector: "a=b,"    | must be key=value pairs
            3 | namespace-node-selector: "a=b,a=c" | each key once
            3 | storage-class-name: Fast           | must be a Kubernetes name
            4 | cpu: 2Gi                           | must be a number of cores
            4 | cpu: -1                            | must be 0 or more
            4 | cpu: 4, cpu-limit: 2               | cpu is 4, above its limit of 2
            4 | memory: 512m                       | must be a number of MiB
            4 | memory: 2GB                        | a quantity such as 512Mi or 2Gi
            4 | gpu: 1                             | needs "gpu-resource"
            4 | type: namespace                    | type must be one of pod
            4 | shell-type: powershel              | must be one of sh, csh, fish, cmd, powershell
            4 | env: {A: b}                        | env must be a list
            4 | env: [A=b]                         | an item of env must be a map
            4 | env: [{name: A, value: b, valueFrom: {}}] | needs either "value" or "valueFrom"
            4 | labels: {a b: c}                   | a key of labels must be a Kubernetes key
            4 | node-selector: {a: b c}            | must be a Kubernetes label value
            4 | extra-resources: {pods: 2}         | always counts as one pod
            4 | spec: {}                           | with a list of containers
            4 | spec: {containers: [{}]}, cpus: 1  | unknown key "cpus" in a label with a spec
            4 | spec: {containers: [{resources: {requests: {cpu: lots}}}]}              | "lots" is not a quantity
            4 | volume-claims: [{name: a, mount-path: /a, size: 10}]                    | size must be a size with a unit
            4 | volume-claims: [{name: a, mount-path: a, size: 1Gi}]                    | must be an absolute path
            4 | volumes: [{name: a}], volume-claims: [{name: a, mount-path: /a, size: 1Gi}] | "a" is already used
            """)
    void aBadKeyIsOneErrorOnItsLine(int line, String keys, String cause) {
        assertThat(errors(yaml(line == 2 ? keys : "", line == 3 ? keys : "", line == 4 ? keys : "")))
                .singleElement(STRING)
                .startsWith("nodepool.yaml:" + line + ": ")
                .contains(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tenant-resource-limit: &a []                                | did you mean "tenant-resource-limits"?
            tenant-resource-limits: [{tenant-name: a, max-server: 1}]   | did you mean "max-servers"?
            tenant-resource-limits: [{tenant-name: a, wieght: 1}]       | did you mean "weight"?
            tenant-resource-limits: [{tenant-name: a, weight: 0}]       | weight must be more than 0
            labels: [{name: small}, {name: small, min-ready: 1}]        | label "small" is already defined at nodepool.yaml:5
            '  - {name: ci, driver: kubernetes, pools: []}'             | provider "ci" is already defined at nodepool.yaml:2
            '  - {name: b, driver: openshiftpod, context: c, pools: []}' | did you mean "openshiftpods"?
            '  - {name: b, context: c, pools: []}'                      | driver must be one of openshiftpods
            extra-labels: [{provider: gone, pool: main, labels: []}]    | provider "gone", to which extra-labels adds, is not defined
            extra-labels: [{provider: ci, pool: gone, labels: []}]      | pool "gone", to which extra-labels adds, is not defined
            extra-labels: [{provider: ci, pool: main, labels: [{name: small, image: a}]}] | already defined at nodepool.yaml:4
            zookeeper-tls: {cert: a, key: b}                            | needs "ca"
            a: b: c                                                     | not valid YAML
            a:\u00A0b: c: d                                              | has a no-break space
            a: *nowhere                                                 | no anchor "nowhere"
            a: &loop [*loop]                                            | no anchor "loop"
            a: !vault b                                                 | the tag "!vault" has no meaning
            a: {{ b }}                                                  | render it first
            a: "\u0001"                                                 | U+0001
            """)
    void aBadFifthLineIsNamed(String line, String cause) {
        assertThat(errors(minimal() + line))
                .singleElement(STRING)
                .startsWith("nodepool.yaml:5: ")
                .contains(cause);
    }

    @Test
    void typographicQuotesAreNotPartOfAnImage() {
        assertThat(errors(minimal().replace("busybox", "“busybox”")))
                .singleElement(STRING)
                .contains("in ASCII");
    }

    @Test
    void oneNamespaceCannotHaveTwoSelectors() {
        assertThat(errors(
                        yaml("", "namespace-node-selector: a=b", "") + "namespaces: [{name: main, node-selector: ''}]"))
                .containsExactly("nodepool.yaml:3: namespace-node-selector differs from the one that nodepool.yaml:5"
                        + " gives to namespace \"main\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "# nothing\n", "---\n", "providers: []", "providers: [{name: vm}]", "labels: [{name: a}]"})
    void aConfigWithoutPodsIsEmpty(String text) {
        assertThat(errors(text)).singleElement(STRING).contains("the config is empty");
    }

    @Test
    void aDamagedFileLoadsOrIsRefusedButNeverCrashesTheLoader() throws IOException {
        List<String> example = Files.readAllLines(Path.of("../../examples/nodepool.yaml"));
        List<String> values =
                List.of("", "[]", "{}", "~", "-1", "1e99", "[[a]]", "{a: {b: c}}", "[~]", "\"\"", "*small", "\"\\U9\"");
        List<String> keys = List.of("spec", "volumes", "volume-mounts", "containers", "<<", "labels", "type", "env");
        for (int seed = 0; seed < 3_000; seed++) {
            var random = new Random(seed);
            List<String> lines = new ArrayList<>(example);
            for (int damage = 0; damage < 2; damage++) {
                int at = random.nextInt(lines.size());
                String line = lines.get(at);
                lines.set(
                        at,
                        switch (random.nextInt(4)) {
                            case 0 -> line.replaceFirst(":.*", ": " + values.get(random.nextInt(values.size())));
                            case 1 -> line.replaceFirst("\\w[\\w-]*:", keys.get(random.nextInt(keys.size())) + ":");
                            case 2 -> line.substring(0, random.nextInt(line.length() + 1));
                            default -> "";
                        });
            }

            assertThatCode(() -> errors(String.join("\n", lines)))
                    .as("seed %d", seed)
                    .doesNotThrowAnyException();
        }
    }
}
