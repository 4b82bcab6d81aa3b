package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import dev.podpool.config.yaml.KubernetesJson;
import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.Spelling;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import dev.podpool.events.Driver;
import dev.podpool.events.Isolation;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Template;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads providers and their pools, and adds to those the labels that Software Factory's fragments give them. */
public final class ProviderReader {
    private static final int MAX_POOLS = 10_000;
    private static final int MAX_LABELS = 25_000;
    private static final List<String> POD_DRIVERS = List.of("openshiftpods", "kubernetes", "openshift");

    private final NamespaceReader namespaces;
    private final TenantLists tenantLists;
    private final List<Provider> providers = new ArrayList<>();
    private final UniqueNames names = new UniqueNames("provider");
    private final Set<String> skipped = new HashSet<>();
    private final Map<String, Map<String, OpenPool>> poolsByProvider = new LinkedHashMap<>();
    private int poolsRead;
    private int labelsRead;

    /** A pool to which labels can still be added. */
    private record OpenPool(
            Pool pool, Driver driver, LabelDefaults defaults, UniqueNames labels, Optional<List<String>> tenants) {}

    /** What a provider gives to the pools that do not say otherwise. */
    private record PoolDefaults(int priority, Map<String, Double> limits, Optional<String> storageClass) {}

    private ProviderReader(NamespaceReader namespaces, TenantLists tenantLists) {
        this.namespaces = namespaces;
        this.tenantLists = tenantLists;
    }

    static List<Provider> read(Fragments top, NamespaceReader namespaces, TenantLists tenantLists) {
        var reader = new ProviderReader(namespaces, tenantLists);
        top.all("providers", "a provider").forEach(reader::provider);
        top.all("extra-labels", "an extra-labels item").forEach(reader::extraLabels);
        return reader.providers;
    }

    private void provider(YamlSection section) {
        String name = section.require("name").as(NameRules::name).orElse("");
        Optional<Driver> driver = driver(name, section);
        // Nodepool sorts out a name that only its own providers share.
        if (driver.isPresent() || !skipped.contains(name)) {
            names.claim(name, section);
        }
        if (driver.isEmpty()) {
            skipped.add(name);
            return;
        }
        var provider = new Provider();
        provider.setName(name);
        provider.setDriver(driver.get());
        YamlValue context = driver.get() == Driver.KUBERNETES ? section.get("context") : section.require("context");
        provider.setContext(context.text().orElse(null));
        provider.setSharedCredentials(section.get("shared-credentials").text().orElse(null));
        provider.setLaunchRetries(
                section.get("launch-retries").as(Scalars.atLeast(0)).orElse(3));
        provider.setLaunchTimeoutSeconds(
                section.get("launch-timeout").as(Scalars.atLeast(1)).orElse(600));
        provider.setPendingTimeoutSeconds(
                section.get("pending-timeout").as(Scalars.atLeast(1)).orElse(120));
        provider.setMaxConcurrency(
                maxConcurrency(section.get("max-concurrency")).orElse(null));
        provider.setIsolation(isolation(section));
        provider.setLimits(LimitKeys.providerTotals(section));
        provider.setPools(new ArrayList<>());
        var defaults = new PoolDefaults(
                section.get("priority").as(Scalars::anyInteger).orElse(100),
                LimitKeys.poolDefaults(section),
                VolumeClaims.storageClass(section));

        YamlValue poolList = section.get("pools");
        if (!poolList.present()) {
            section.note("provider " + quote(name) + " has no pools");
        }
        var poolNames = new UniqueNames("pool");
        Map<String, OpenPool> pools = new LinkedHashMap<>();
        for (YamlSection poolSection : poolList.sections("a pool")) {
            if (!withinLimit(++poolsRead, MAX_POOLS, "pools", poolSection)) {
                break;
            }
            OpenPool open = pool(poolSection, provider, defaults);
            poolNames.claim(open.pool().getName(), poolSection);
            pools.put(open.pool().getName(), open);
            provider.getPools().add(open.pool());
        }
        IdleKeys.OF_CLOUDS.skipIn(section);
        section.finish();
        poolsByProvider.put(name, pools);
        providers.add(provider);
    }

    /** Returns the pod driver that has this name, or of whose name this is a misspelling. */
    public static Optional<String> podDriverLike(String driver) {
        return Spelling.meant(driver, POD_DRIVERS);
    }

    /** The result is empty for a provider that Nodepool serves. A misspelt pod driver is an error, and is not skipped. */
    private static Optional<Driver> driver(String provider, YamlSection section) {
        YamlValue value = section.get("driver");
        String driver = value.text().orElse("openstack");
        Optional<String> meant = podDriverLike(driver);
        if (meant.isPresent() && !meant.get().equals(driver)) {
            value.error(quote(driver) + " is unknown; did you mean " + quote(meant.get()) + "?");
        } else if (meant.isEmpty() && section.has("context")) {
            value.error("must be one of " + String.join(", ", POD_DRIVERS) + " in a provider with a context");
        } else if (meant.isEmpty()) {
            section.note("skipped provider %s: its driver %s makes no pods".formatted(quote(provider), quote(driver)));
        }
        return meant.map(name -> Driver.valueOf(name.toUpperCase(Locale.ROOT)));
    }

    private static @Nullable Isolation isolation(YamlSection provider) {
        List<String> networks = provider.get("pod-networks").list().stream()
                .flatMap(network -> network.as(NameRules::network).stream())
                .toList();
        return provider.get("isolate-tenants").as(Scalars::bool).orElse(true) ? new Isolation(networks) : null;
    }

    private static Optional<Integer> maxConcurrency(YamlValue value) {
        Optional<Integer> most = value.as(Scalars::anyInteger).filter(count -> count >= 0);
        if (most.equals(Optional.of(0))) {
            value.note("is 0, which pauses the provider, as in Nodepool; remove it for no limit");
        }
        return most;
    }

    private OpenPool pool(YamlSection section, Provider provider, PoolDefaults defaults) {
        var pool = new Pool();
        pool.setName(section.require("name").as(NameRules::dnsLabel).orElse(""));
        pool.setPriority(section.get("priority").as(Scalars::anyInteger).orElse(defaults.priority()));
        pool.setLimits(LimitKeys.ofPool(section, defaults.limits()));
        pool.setAttributes(attributes(section.get("node-attributes")));
        pool.setTemplates(new ArrayList<>());
        YamlValue selector = section.get("namespace-node-selector");
        pool.setNamespaceNodeSelector(NodeSelectors.read(selector).orElse(null));
        namespaces.addPool(provider, pool, selector);
        var open = new OpenPool(
                pool,
                provider.getDriver(),
                LabelDefaults.read(section, defaults.storageClass()),
                new UniqueNames("label"),
                tenantLists.read(section));
        addLabels(section.get("labels"), open);
        IdleKeys.OF_CLOUDS.skipIn(section);
        section.finish();
        return open;
    }

    private static Map<String, String> attributes(YamlValue map) {
        Map<String, String> attributes = new TreeMap<>();
        map.map().forEach((key, value) -> {
            var json = KubernetesJson.of(value);
            attributes.put(key, json.isContainerNode() ? LabelReader.write(json) : value.spelling());
        });
        return attributes;
    }

    private void addLabels(YamlValue list, OpenPool open) {
        for (YamlSection label : list.sections("a label")) {
            if (!withinLimit(++labelsRead, MAX_LABELS, "labels in its pools", label)) {
                break;
            }
            Optional<List<String>> tenants = tenantLists.read(label);
            Template template = LabelReader.read(label, open.driver(), open.defaults());
            TenantLists.narrow(template, open.tenants());
            TenantLists.narrow(template, tenants);
            if (List.of().equals(template.getTenants())) {
                label.note("is open to no tenant, since its tenants and its pool's have none in common");
            }
            if (open.labels().isNew(template.getLabel(), template, label)) {
                open.pool().getTemplates().add(template);
            }
        }
    }

    private static boolean withinLimit(int count, int limit, String what, YamlSection latest) {
        if (count == limit + 1) {
            latest.error("the config has more than the limit of " + limit + " " + what);
        }
        return count <= limit;
    }

    private void extraLabels(YamlSection section) {
        YamlValue provider = section.require("provider");
        if (skipped.contains(provider.spelling())) {
            return;
        }
        YamlValue pool = section.require("pool");
        YamlValue list = section.require("labels");
        lookUp(provider, poolsByProvider, "in any file of this config")
                .flatMap(pools -> lookUp(pool, pools, "in that provider"))
                .ifPresent(open -> addLabels(list, open));
        section.finish();
    }

    private static <T> Optional<T> lookUp(YamlValue reference, Map<String, T> defined, String where) {
        Optional<String> name = reference.text();
        if (name.isPresent() && !defined.containsKey(name.get())) {
            reference.error(quote(name.get()) + ", to which extra-labels adds, is not defined " + where);
        }
        return name.map(defined::get);
    }
}
