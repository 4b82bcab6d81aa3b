package dev.podpool.system.kubelet;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import dev.podpool.cli.Json;
import dev.podpool.kubelet.reclass.ModelException;
import dev.podpool.kubelet.reclass.ReclassModel;
import dev.podpool.testbed.Programs;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Debian's reclass is the oracle: on generated models, both give the same parameters or both refuse. */
class SameAsReclassIT {
    private static final int MODELS = Integer.getInteger("models", 500);

    @Test
    void generatedModelsResolveAlike(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
            throws IOException, URISyntaxException {
        for (int seed = 0; seed < MODELS; seed++) {
            RandomModel.write(seed, folder.resolve("seed-" + seed));
        }
        String oracle =
                Path.of(getClass().getResource("reclass_oracle.py").toURI()).toString();

        JsonNode expected = Json.MAPPER.readTree(
                Programs.run(Programs.withTools(List.of("reclass"), "/usr/bin/python3", oracle, folder.toString())));

        SoftAssertions.assertSoftly(softly -> expected.properties().forEach(model -> {
            Path path = folder.resolve(model.getKey());
            softly.assertThat((Object) resolve(path)).as(path.toString()).isEqualTo(model.getValue());
        }));
        assertThat(expected.valueStream().filter(JsonNode::isObject).count())
                .as("models that resolve")
                .isBetween(MODELS / 2L, MODELS * 9L / 10);
    }

    private static JsonNode resolve(Path model) {
        try {
            Object parameters = new ReclassModel(model, Optional.empty())
                    .node("n", Map.of())
                    .parameters()
                    .get("");
            return Json.MAPPER.readTree(Json.MAPPER.writeValueAsString(parameters));
        } catch (ModelException e) {
            return NullNode.instance;
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
