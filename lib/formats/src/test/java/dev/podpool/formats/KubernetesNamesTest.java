package dev.podpool.formats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KubernetesNamesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
            ci-1,             true,  true,  true,  true
            ci.example,       false, true,  true,  true
            Team_A,           false, false, true,  true
            example.com/team, false, false, false, true
            -ci,              false, false, false, false
            '',               false, false, true,  false
            """)
    void eachKindOfNameHasItsRule(String text, boolean label, boolean subdomain, boolean value, boolean qualified) {
        assertThat(KubernetesNames.isDnsLabel(text)).isEqualTo(label);
        assertThat(KubernetesNames.isDnsSubdomain(text)).isEqualTo(subdomain);
        assertThat(KubernetesNames.isLabelValue(text)).isEqualTo(value);
        assertThat(KubernetesNames.isQualifiedName(text)).isEqualTo(qualified);
    }

    @Test
    void aFittedSlugOfAnyTextIsADnsLabelOrEmpty() {
        var random = new Random(1);
        String signs = "aZ9-_./ İü\n";
        for (int round = 0; round < 2_000; round++) {
            var text = new StringBuilder();
            random.ints(random.nextInt(200), 0, signs.length()).forEach(at -> text.append(signs.charAt(at)));
            assertThat(KubernetesNames.fit(KubernetesNames.slug(text.toString()), KubernetesNames.MAX_LABEL))
                    .matches(name -> name.isEmpty() || KubernetesNames.isDnsLabel(name));
        }
    }
}
