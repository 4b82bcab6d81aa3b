package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The node file that Salt's reclass formula would write into {@code nodes/_generated}. */
final class NodeDraft {
    private final String name;
    private final ValueOrigin origin;
    private final List<WrittenValue> classes = new ArrayList<>();
    private final Map<String, WrittenValue> params = new LinkedHashMap<>();
    private final Map<String, WrittenValue> others = new LinkedHashMap<>();
    private final Map<String, String> system = new LinkedHashMap<>();
    private String kernel = "linux";

    NodeDraft(String host, String domain, ValueOrigin origin) {
        this.name = domain.isEmpty() ? host : host + "." + domain;
        this.origin = origin;
        system.put("name", host);
        system.put("domain", domain);
        system.put("cluster", "default");
        system.put("environment", "prd");
    }

    String name() {
        return name;
    }

    void addClass(String className, ValueOrigin from) {
        classes.add(WrittenValue.of(className, from));
    }

    void setParam(String key, @Nullable Object value, ValueOrigin from) {
        params.put(key, WrittenValue.of(value, from));
    }

    /** Takes the keys of a {@code reclass:storage:node} entry that lie outside {@code _param}. */
    void setOthers(ParameterPath entry) {
        kernel = entry.at("kernel").text().orElse(kernel);
        for (String key : List.of("cluster", "environment")) {
            entry.at(key).text().ifPresent(value -> system.put(key, value));
        }
        for (String key : entry.at("parameters").keys()) {
            others.put(
                    key, WrittenValue.of(entry.at("parameters").at(key).value().orElse(null), origin));
        }
    }

    ClassOrNode entity() {
        Map<String, WrittenValue> parameters = new LinkedHashMap<>();
        if (!params.isEmpty()) {
            parameters.put("_param", new WrittenValue.Mapping(params, origin));
        }
        parameters.put(kernel, WrittenValue.of(Map.of("system", system), origin));
        parameters.putAll(others);
        return new ClassOrNode(
                name, classes, List.of(), new WrittenValue.Mapping(parameters, origin), Optional.empty());
    }
}
