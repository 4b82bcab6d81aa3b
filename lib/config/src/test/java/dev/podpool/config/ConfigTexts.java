package dev.podpool.config;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.config.yaml.Remark;
import dev.podpool.events.Config;
import dev.podpool.events.Pool;
import dev.podpool.events.Template;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Small configs in which a test writes only the keys that it is about. */
final class ConfigTexts {
    private ConfigTexts() {}

    /** The provider's keys are on line 2, the pool's on line 3 and the label's on line 4. */
    static String yaml(String driver, String provider, String pool, String label) {
        return """
                providers:
                  - {name: ci, driver: %s, context: here, %s pools: [
                      {name: main, %s labels: [
                        {name: small, %s}]}]}
                """.formatted(driver, provider.isEmpty() ? "" : provider + ",", pool.isEmpty() ? "" : pool + ",", label);
    }

    static String yaml(String provider, String pool, String label) {
        return yaml("openshiftpods", provider, pool, label.startsWith("spec") ? label : "image: busybox, " + label);
    }

    static String minimal() {
        return yaml("", "", "");
    }

    static Config config(String yaml) {
        return ConfigLoader.parse(yaml).config();
    }

    static Pool pool(String yaml) {
        return config(yaml).getProviders().get(0).getPools().get(0);
    }

    static Template template(String yaml) {
        return pool(yaml).getTemplates().get(0);
    }

    static JsonNode pod(String yaml) {
        return json(template(yaml).getPodSpec());
    }

    static JsonNode json(String text) {
        try {
            return new ObjectMapper().readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError(e);
        }
    }

    static List<String> errors(String yaml) {
        return errors(() -> ConfigLoader.parse(yaml));
    }

    static List<String> errors(ThrowingCallable loading) {
        var refusal = catchThrowableOfType(InvalidConfigException.class, loading);
        return refusal == null
                ? List.of()
                : refusal.errors().stream().map(Remark::toString).toList();
    }

    static List<String> notes(String yaml) {
        return ConfigLoader.parse(yaml).notes().stream().map(Remark::message).toList();
    }
}
