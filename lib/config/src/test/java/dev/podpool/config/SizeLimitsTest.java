package dev.podpool.config;

import static dev.podpool.config.ConfigTexts.config;
import static dev.podpool.config.ConfigTexts.errors;
import static dev.podpool.config.ConfigTexts.minimal;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigSource;
import dev.podpool.kafka.Events;
import dev.podpool.kafka.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The module's tests run in a small heap, so these also show that each limit comes before memory runs out. */
class SizeLimitsTest {
    private static String lines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(joining("\n", "", "\n"));
    }

    private static String labels(int count, String pool, String label) {
        return "providers:\n- name: a\n  driver: kubernetes\n  pools:\n  - name: a\n    " + pool + "\n    labels:\n"
                + lines(count, i -> "    - {name: label-" + i + ", " + label + "}");
    }

    @Test
    void tenThousandLabelsThatShareAnAnchorFitInOneEvent() {
        String shared = "x-base: &base {image: quay.io/ci/fedora:40, cpu: 2, memory: 2048, env: [{name: A, value: b}],"
                + " volume-claims: [{name: work, mount-path: /work, size: 5Gi}]}\n";

        var event = new ConfigChanged(0L, ConfigSource.APPLIED, config(shared + labels(10_000, "", "<<: *base")), null);

        assertThat(Events.encode(event).length).isLessThan(Topic.MAX_RECORD_BYTES);
        assertThat(Events.decode(Events.encode(event))).isEqualTo(event);
    }

    @Test
    void aliasesCountAsWhatTheyExpandTo() {
        String doubling = "a0: &a0 [x]\n" + lines(40, i -> "a%d: &a%d [*a%d, *a%d]".formatted(i + 1, i + 1, i, i));
        String longText = "a: &a " + "x".repeat(100_000) + "\nb:\n" + lines(1_000, i -> "- *a");

        assertThat(errors(doubling)).singleElement(STRING).contains("over the limit of 500000 values");
        assertThat(errors(longText)).singleElement(STRING).contains("or 8 MiB");
    }

    @Test
    void nestingIsLimitedThroughAliasesToo() {
        String chain = "a0: &a0 [x]\n" + lines(100, i -> "a%d: &a%d [*a%d]".formatted(i + 1, i + 1, i));

        assertThat(errors("[".repeat(100_000))).singleElement(STRING).contains("limit of 50 levels");
        assertThat(errors(chain)).singleElement(STRING).contains("limit of 50 levels");
    }

    @Test
    void sizeIsLimitedInEachOfItsForms(@TempDir Path folder) throws IOException {
        Path large = Files.writeString(folder.resolve("a"), minimal() + "# filler\n".repeat(1 << 20));

        assertThat(errors(() -> ConfigLoader.load(large, Optional.empty(), Map.of())))
                .singleElement(STRING)
                .contains("larger than the limit of 8 MiB");
        assertThat(errors("a: " + "x".repeat(1 << 20))).singleElement(STRING).contains(":1: the line is longer");
        assertThat(errors("- a: b\n".repeat(1_000_000))).singleElement(STRING).contains("500000 values");
        assertThat(errors(labels(25_001, "", "image: a"))).singleElement(STRING).contains("limit of 25000 items");
    }

    @Test
    void poolsLabelsAndDocumentsAreLimitedOverAllLists() {
        String provider = "- {name: p%d, driver: kubernetes, pools: *pools}";
        String manyPools = "x-pools: &pools\n" + lines(1_000, i -> "- name: p" + i);
        String manyLabels =
                "x-pools: &pools\n- name: a\n  labels:\n" + lines(1_000, i -> "  - {name: l" + i + ", image: a}");

        assertThat(errors(manyPools + "providers:\n" + lines(150, provider::formatted)))
                .singleElement(STRING)
                .contains("limit of 10000 pools");
        assertThat(errors(manyLabels + "providers:\n" + lines(90, provider::formatted)))
                .singleElement(STRING)
                .contains("limit of 25000 labels");
        assertThat(errors("--- {}\n".repeat(400_000))).singleElement(STRING).contains("limit of 5000 YAML documents");
    }

    @Test
    void whatDefaultsMultiplyIsLimitedOnceCompiled() {
        String pool = "default-label-extra-resources: {" + lines(32, i -> "      " + "x".repeat(300) + i + ": 1,")
                + "      }";

        assertThat(errors(labels(20_000, pool, "image: a")))
                .singleElement(STRING)
                .contains("compiles to");
    }

    @Test
    void aFloodOfErrorsIsCutShort() {
        assertThat(errors(lines(100_000, i -> "key" + i + ": 1")))
                .hasSize(1_001)
                .last(STRING)
                .endsWith("only the first 1000 are listed");
    }
}
