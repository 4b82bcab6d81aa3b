package dev.podpool.kubelet.reclass;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeParametersTest {
    private final ModelFolder model;

    NodeParametersTest(@TempDir Path folder) {
        model = new ModelFolder(folder);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a: {x: 1}                       | a: {y: 2}          | {'x': 1, 'y': 2}
            a: [1]                          | a: [1, 2]          | [1, 1, 2]
            a: 1                            | a: null            | None
            a: null                         | a: [1]             | [1]
            a: {x: 1}                       | ~a: [2]            | [2]
            a: [1]                          | =a: [2]            | [1, 2]
            a: '${p}', p: 1                 | p: yes             | True
            a: '${m}', m: {x: [1]}          | a: {x: [2]}        | {'x': [1, 2]}
            a: {x: 1, y: '${a:x}'}          | a: {x: 2}          | {'x': 2, 'y': 2}
            a: '${m:${k}}', m: {x: 1, y: 2} | k: y               | 2
            a: '<${b} ${c}>', b: [1, a]     | c: {k: 1.0e+16}    | <[1, 'a'] {'k': 1e+16}>
            a: '\\${b} \\\\${b} \\b'        | b: 1               | ${b} \\1 \\b
            a: '${missing}'                 | a: 1               | 1
            a: {5: x}                       | a: {yes: y}        | {'5': 'x', 'True': 'y'}
            b: &b {x: 1, y: 1}, a: {<<: *b, y: 2} | c: 0         | {'x': 1, 'y': 2}
            """)
    void laterLayersMergeOntoEarlierOnes(String earlier, String later, String result) {
        assertThat(PythonScalars.str(model.layered(earlier, later).parameters().get("a")))
                .isEqualTo(result);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a: {b: {x: 1}}  | a: {b: 1}       | classes/c1.yml:1: a:b: cannot merge a scalar over a map from classes/c0.yml:1
            a: [1]          | a: null         | classes/c1.yml:1: a: cannot merge null over a list
            a: 1            | a: {x: 1}       | classes/c1.yml:1: a: cannot merge a map over a scalar
            =a: 1           | a: 1            | classes/c1.yml:1: a: cannot change a constant, set with = in classes/c0.yml:1
            l: [1, 2]       | a: '${l:1}'     | classes/c1.yml:1: a: cannot resolve ${l:1}
            a: 1            | b: '${ a }'     | cannot resolve ${ a }
            a: '${missing}' | a: [1]          | classes/c0.yml:1: a: cannot resolve ${missing}
            a: x            | a: '${a}y'      | classes/c1.yml:1: a: its references lead back to itself
            a: {x: '${a}'}  | b: 1            | holds itself through a reference
            a: 1            | b: 'x${a'       | classes/c1.yml:1: b: a ${ is never closed
            a: 1            | b: '${}'        | classes/c1.yml:1: b: ${} refers to nothing
            a: 1            | b: '$[ if exports:x == 1 ]' | classes/c1.yml:1: b: podpool does not support inventory queries
            """)
    void anErrorNamesFileLineAndKey(String earlier, String later, String message) {
        assertThatThrownBy(() -> model.layered(earlier, later).parameters().get(""))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(message);
    }

    @Test
    void allUnresolvedReferencesAreReportedTogetherAndOnce() {
        assertThatThrownBy(() -> model.layered("a: '${x}', b: '${a}'", "c: [1, 'is ${y}']")
                        .parameters()
                        .get(""))
                .hasMessage("classes/c0.yml:1: a: cannot resolve ${x}\nclasses/c1.yml:1: c:1: cannot resolve ${y}");
    }

    @Test
    void theModelsOptionsRelaxTheRules() {
        model.with(
                "reclass-config.yml",
                "{allow_none_override: true, allow_list_over_scalar: true, strict_constant_parameters: false}");

        assertThat(PythonScalars.str(model.layered("t: {a: [1], b: 1, =c: 1}", "t: {a: null, b: [2], c: 2}")
                        .parameters()
                        .get("t")))
                .isEqualTo("{'a': None, 'b': [1, 2], 'c': 1}");
    }

    @Test
    void aValueIsTracedThroughItsReferencesToTheFileThatWon() {
        var traced = model.layered("use: {swap: '${_param:swap}'}, _param: {swap: true}", "_param: {swap: false}")
                .parameters()
                .trace("use");

        assertThat(traced).singleElement().satisfies(value -> {
            assertThat(value.key()).isEqualTo("use:swap");
            assertThat(value.value()).isEqualTo(false);
            assertThat(value.trail())
                    .map(ValueOrigin::toString)
                    .containsExactly("classes/c0.yml:1: use:swap", "classes/c1.yml:1: _param:swap");
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'x${aN}${aN}'      | 60   | beyond the limit
            ['${aN}', '${aN}'] | 60   | beyond the limit
            &aM [*aN, *aN]     | 60   | over the limit
            'x${aN}'           | 5000 | too long
            '${aN}'            | 5000 | too long
            """)
    void runawayExpansionIsRefused(String step, int steps, String message) {
        String keys = "a0: &a0 [x], "
                + repeated(
                        steps,
                        n -> "a" + (n + 1) + ": " + step.replace("N", "" + n).replace("M", "" + (n + 1)));

        assertThatThrownBy(() -> model.layered(keys).parameters().get("a" + steps))
                .isInstanceOf(ModelException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aLongChainOfReferencesResolves() {
        String keys = "a0: x, " + repeated(200, n -> "a%d: '${a%d}.'".formatted(n + 1, n));

        assertThat(model.layered(keys).parameters().get("a200")).isEqualTo("x" + ".".repeat(200));
    }

    @Test
    void aSyntaxErrorDoesNotQuoteTheLine() {
        model.with("nodes/n.yml", "parameters:\n  password: hunter2: x\n");

        assertThatThrownBy(() -> model.node("n"))
                .hasMessageStartingWith("nodes/n.yml:2: not valid YAML")
                .hasMessageNotContaining("hunter2");
    }

    private static String repeated(int count, IntFunction<String> entry) {
        return IntStream.range(0, count).mapToObj(entry).collect(joining(",\n "));
    }
}
