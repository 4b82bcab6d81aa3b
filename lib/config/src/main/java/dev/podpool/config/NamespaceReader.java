package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import dev.podpool.config.yaml.SourceLine;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import dev.podpool.events.Driver;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Reads the top-level {@code namespaces}, and refuses two different selectors for one namespace. */
final class NamespaceReader {
    private record Declared(String selector, SourceLine place) {}

    private final Map<String, Declared> listed = new TreeMap<>();
    private final Map<List<String>, Declared> byContextAndName = new HashMap<>();

    NamespaceReader(Fragments top) {
        var names = new UniqueNames("namespace");
        for (YamlSection section : top.all("namespaces", "a namespace")) {
            String name = section.require("name").as(NameRules::dnsLabel).orElse("");
            names.claim(name, section);
            YamlValue selector = section.get("node-selector");
            NodeSelectors.read(selector).ifPresent(text -> listed.put(name, new Declared(text, selector.place())));
            if (!selector.present()) {
                section.note("namespace " + quote(name) + " has no node-selector, so it is left alone");
            }
            section.finish();
        }
    }

    Map<String, String> selectors() {
        Map<String, String> selectors = new TreeMap<>();
        listed.forEach((name, declared) -> selectors.put(name, declared.selector()));
        return selectors;
    }

    void addPool(Provider provider, Pool pool, YamlValue written) {
        String selector = pool.getNamespaceNodeSelector();
        if (selector == null || provider.getDriver() != Driver.OPENSHIFTPODS) {
            return;
        }
        Declared first = byContextAndName.computeIfAbsent(
                List.of(Objects.toString(provider.getContext(), ""), pool.getName()),
                key -> listed.getOrDefault(pool.getName(), new Declared(selector, written.place())));
        if (!first.selector().equals(selector)) {
            written.error("differs from the one that %s gives to namespace %s"
                    .formatted(first.place(), quote(pool.getName())));
        }
    }
}
