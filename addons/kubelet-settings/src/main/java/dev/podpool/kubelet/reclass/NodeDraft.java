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
    private final Origin origin;
    private final List<Source> classes = new ArrayList<>();
    private final Map<String, Source> params = new LinkedHashMap<>();
    private final Map<String, Source> others = new LinkedHashMap<>();
    private final Map<String, String> system = new LinkedHashMap<>();
    private String kernel = "linux";

    NodeDraft(String host, String domain, Origin origin) {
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

    void addClass(String className, Origin from) {
        classes.add(Source.of(className, from));
    }

    void setParam(String key, @Nullable Object value, Origin from) {
        params.put(key, Source.of(value, from));
    }

    /** Takes the keys of a {@code reclass:storage:node} entry that lie outside {@code _param}. */
    void setOthers(Data entry) {
        kernel = entry.at("kernel").text().orElse(kernel);
        for (String key : List.of("cluster", "environment")) {
            entry.at(key).text().ifPresent(value -> system.put(key, value));
        }
        for (String key : entry.at("parameters").keys()) {
            others.put(key, Source.of(entry.at("parameters").at(key).value().orElse(null), origin));
        }
    }

    Entity entity() {
        Map<String, Source> parameters = new LinkedHashMap<>();
        if (!params.isEmpty()) {
            parameters.put("_param", new Source.Mapping(params, origin));
        }
        parameters.put(kernel, Source.of(Map.of("system", system), origin));
        parameters.putAll(others);
        return new Entity(name, classes, List.of(), new Source.Mapping(parameters, origin), Optional.empty());
    }
}
