package dev.podpool.launcher.manifests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.launcher.Nodes;
import dev.podpool.launcher.drivers.SiteDriver;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectNamesTest {
    private static final String NAME = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
    private static final String VALUE = "([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?";

    @ParameterizedTest
    @CsvSource({
        "OPENSHIFTPODS, ci, Ubuntu_x86_64, ci, ubuntu-x86-64-0000000007-abcd1234-1",
        "KUBERNETES, My Pool, 日本語, my-pool-0000000007-abcd1234, x-0000000007-abcd1234-1",
        "OPENSHIFT, kube, -a-, pool-kube-0000000007-abcd1234, a-0000000007-abcd1234-1"
    })
    void namesAreReadable(Driver driver, String pool, String label, String namespace, String pod) {
        Node node = Nodes.launching(driver);
        node.setLabel(label);
        node.getSite().setPool(pool);

        assertThat(SiteDriver.namespaceOf(node)).isEqualTo(namespace);
        assertThat(ObjectNames.pod(node, 1)).isEqualTo(pod);
    }

    @Test
    void anyTextGivesValidDistinctNamesThatReadBack() {
        var random = new Random(1);
        List<String> pieces = List.of("a", "Z", "7", "-", "_", ".", " ", "/", "é", "İ", "😀", "\n", "x".repeat(30));
        Set<String> texts = new HashSet<>();
        Set<String> values = new HashSet<>();
        var reader = new ObjectNames.Reader("abcd1234");
        Node node = Nodes.launching(Driver.KUBERNETES);
        for (int i = 0; i < 5000; i++) {
            var text = new StringBuilder();
            random.ints(random.nextInt(9), 0, pieces.size()).forEach(piece -> text.append(pieces.get(piece)));
            node.setLabel(text.toString());
            node.getSite().setPool(text.toString());
            int attempt = 1 + random.nextInt(2000);
            String pod = ObjectNames.pod(node, attempt);

            assertThat(List.of(pod, SiteDriver.namespaceOf(node))).allMatch(name -> name.matches(NAME));
            assertThat(reader.origin(pod + "-2-data")).contains(new ObjectNames.Origin(node.getId(), attempt));
            assertThat(reader.origin(SiteDriver.namespaceOf(node))).contains(new ObjectNames.Origin(node.getId(), 0));
            assertThat(ObjectNames.labelValue(text.toString())).matches(VALUE);
            texts.add(text.toString());
            values.add(ObjectNames.labelValue(text.toString()));
        }
        assertThat(values).hasSameSizeAs(texts);
    }

    @Test
    void anotherInstallationsNamesAreNotRead() {
        assertThat(new ObjectNames.Reader("other123").origin(ObjectNames.pod(Nodes.launching(Driver.KUBERNETES), 1)))
                .isEmpty();
    }
}
