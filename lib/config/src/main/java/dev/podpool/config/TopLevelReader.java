package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import dev.podpool.client.Configs;
import dev.podpool.config.LoadedConfig.Webapp;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.events.Config;
import dev.podpool.events.Label;
import dev.podpool.events.Template;
import dev.podpool.events.Tenant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The top-level keys. A new one is a line in {@link #read}. */
final class TopLevelReader {
    private static final int DEFAULT_MAX_LEASE_SECONDS = 7 * 24 * 3600;

    private static final int DEFAULT_READY_AGE = 3600;

    /** In a compiled pod spec, an image without a digest, or a reference to a secret or a config map. */
    private static final Pattern CHANGEABLE = Pattern.compile("\"image\":\"[^\"@]*\"|\"(secret|configMap)\\w*\":");

    private TopLevelReader() {}

    /** Fills in the config, and returns the settings that stay in this process. */
    static Webapp read(Fragments top, Fragments secure, Config config) {
        var namespaces = new NamespaceReader(top);
        config.setTenants(tenants(top));
        var lists = new TenantLists(
                config.getTenants().stream().map(Tenant::getName).collect(Collectors.toSet()));
        config.setProviders(ProviderReader.read(top, namespaces, lists));
        config.setNamespaceNodeSelectors(namespaces.selectors());
        config.setLabels(labels(top, config, lists));
        config.setMaxLeaseSeconds(top.single("max-lease")
                .flatMap(seconds -> seconds.as(Scalars.atLeast(0)))
                .orElse(DEFAULT_MAX_LEASE_SECONDS));
        config.setMaxHoldAgeSeconds(top.single("max-hold-age")
                .flatMap(age -> age.as(TopLevelReader::zeroIfNegative))
                .orElse(0));
        config.setZookeeper(ZooKeeperSettings.read(top, secure).orElse(null));
        Webapp webapp = top.single("webapp")
                .map(value -> webapp(value.section("webapp"), config))
                .orElse(new Webapp(Optional.empty(), Optional.empty()));
        config.setDoors(Map.of());
        ServiceLoader.load(ConfigSections.class, ConfigSections.class.getClassLoader())
                .forEach(sections -> sections.read(top, config));
        top.finish();
        secure.finish();
        return webapp;
    }

    /** Bounds the age of warm nodes whose images, secrets or config maps can change while the config does not. */
    private static int defaultAge(YamlSection label, Map<String, List<Template>> offered) {
        boolean canGetStale = label.has("min-ready")
                && offered.getOrDefault(label.get("name").spelling(), List.of()).stream()
                        .anyMatch(template -> template.getPodSpec() != null
                                && CHANGEABLE.matcher(template.getPodSpec()).find());
        return canGetStale ? DEFAULT_READY_AGE : 0;
    }

    /** Leaves out the labels of other drivers. Fragments may repeat a label, as long as they agree. */
    private static List<Label> labels(Fragments top, Config config, TenantLists lists) {
        Map<String, List<Template>> offered =
                Configs.templates(config).collect(Collectors.groupingBy(Template::getLabel));
        Map<String, Label> labels = new LinkedHashMap<>();
        var names = new UniqueNames("label");
        for (YamlSection section : top.all("labels", "a top-level label")) {
            String name = section.require("name").as(NameRules::name).orElse("");
            // The rest of another driver's label is for Nodepool to judge.
            if (!offered.containsKey(name)) {
                if (section.has("min-ready")) {
                    section.note("skipped the min-ready of " + quote(name) + ": no pod provider offers it");
                }
                continue;
            }
            var label = new Label(
                    name,
                    section.get("min-ready").as(TopLevelReader::zeroIfNegative).orElse(0),
                    section.get("max-ready-age")
                            .as(TopLevelReader::zeroIfNegative)
                            .orElseGet(() -> defaultAge(section, offered)));
            if (!label.equals(labels.put(label.getName(), label))) {
                names.claim(label.getName(), section);
            }
            Optional<List<String>> tenants = lists.read(section);
            offered.getOrDefault(label.getName(), List.of()).forEach(template -> TenantLists.narrow(template, tenants));
            IdleKeys.OF_OLD_NODEPOOL.skipIn(section);
            section.finish();
        }
        return new ArrayList<>(labels.values());
    }

    private static List<Tenant> tenants(Fragments top) {
        List<Tenant> tenants = new ArrayList<>();
        var names = new UniqueNames("tenant");
        for (YamlSection section : top.all("tenant-resource-limits", "a tenant")) {
            String name = section.require("tenant-name").as(NameRules::name).orElse("");
            names.claim(name, section);
            double weight = section.get("weight").as(Scalars::positive).orElse(1.0);
            Integer minPriority =
                    section.get("min-priority").as(Scalars::anyInteger).orElse(null);
            Integer maxLease = section.get("max-lease").as(Scalars.atLeast(0)).orElse(null);
            tenants.add(new Tenant(name, weight, LimitKeys.ofTenant(section), minPriority, maxLease));
            section.finish();
        }
        return tenants;
    }

    private static Webapp webapp(YamlSection section, Config config) {
        var webapp = new Webapp(
                section.get("port").as(Scalars.integer(0, 65_535)),
                section.get("listen_address").text());
        config.setPublicListings(
                section.get("public-listings").as(Scalars::bool).orElse(false));
        section.finish();
        return webapp;
    }

    /** Nodepool takes any negative number for "off". */
    private static int zeroIfNegative(String text) {
        return Math.max(0, Scalars.anyInteger(text));
    }
}
