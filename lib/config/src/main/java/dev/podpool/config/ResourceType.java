package dev.podpool.config;

import dev.podpool.config.yaml.YamlNode;
import dev.podpool.config.yaml.YamlValue;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Something that nodes use and limits bound.
 *
 * @param name as in events
 * @param unit the Kubernetes suffix of the unit in which it is counted, and in which a bare number is meant
 */
record ResourceType(String name, String unit) {
    static final ResourceType PODS = new ResourceType("pods", "");
    static final ResourceType CORES = new ResourceType("cores", "");
    static final ResourceType RAM = new ResourceType("ram", "Mi");
    static final ResourceType STORAGE = new ResourceType("ephemeral-storage", "M");
    static final ResourceType VOLUMES = new ResourceType("volumes", "");
    static final ResourceType VOLUME_GB = new ResourceType("volume-gb", "Gi");

    /** A default is copied to every pool or label below it, so its size multiplies. */
    static final int MAX_NAMED = 32;

    private static final int MAX_NAME = 317;

    /** Knows Nodepool's and Kubernetes' names, so that a limit under either meets what it is meant for. */
    static ResourceType named(String name) {
        return switch (name) {
            case "pods", "instances" -> PODS;
            case "cores", "cpu" -> CORES;
            case "ram", "memory" -> RAM;
            case "ephemeral-storage" -> STORAGE;
            case "volume-gb" -> VOLUME_GB;
            default -> new ResourceType(name, "");
        };
    }

    /** Reads a map from resources' names to amounts. */
    static Map<String, Double> amounts(YamlValue map, Reading reading) {
        Map<String, Double> amounts = new TreeMap<>();
        Map<String, YamlValue> written = map.map();
        if (written.size() > MAX_NAMED) {
            map.error("names more than the limit of " + MAX_NAMED + " resources");
            return amounts;
        }
        written.forEach((name, value) -> {
            if (name.length() > MAX_NAME) {
                value.error("is longer than the limit of " + MAX_NAME + " characters");
                return;
            }
            ResourceType resource = named(name);
            reading.apply(resource, value).ifPresent(amount -> amounts.merge(resource.name, amount, Math::min));
        });
        return amounts;
    }

    @FunctionalInterface
    interface Reading {
        Optional<Double> apply(ResourceType resource, YamlValue value);
    }

    /** What a node asks for. */
    Optional<Quantity> quantity(YamlValue value) {
        return value.as(rule().andThen(Quantity::notNegative));
    }

    Optional<Double> amount(YamlValue value) {
        return quantity(value).map(quantity -> quantity.in(unit));
    }

    /** Nodepool's users close a pool with -1 as well as with 0. */
    Optional<Double> limit(YamlValue value) {
        if (value.node() instanceof YamlNode.Scalar scalar && scalar.text().matches("\\+?\\.(inf|Inf|INF)")) {
            return Optional.of(Double.POSITIVE_INFINITY);
        }
        Optional<Double> limit = value.as(rule()).map(quantity -> quantity.in(unit));
        if (limit.isPresent() && limit.get() < 0) {
            value.note("is negative, which allows nothing, as in Nodepool; remove it for no limit");
            return Optional.of(0.0);
        }
        return limit;
    }

    private Function<String, Quantity> rule() {
        return text -> Quantity.parse(text)
                .filter(this::suits)
                .map(quantity -> quantity.suffix().isEmpty() ? new Quantity(quantity.number(), unit) : quantity)
                .orElseThrow(() -> new IllegalArgumentException("must be " + expected()));
    }

    private boolean suits(Quantity quantity) {
        if (equals(PODS) || equals(VOLUMES)) {
            return quantity.suffix().isEmpty()
                    && quantity.number().stripTrailingZeros().scale() <= 0;
        }
        boolean milli = quantity.suffix().equals("m");
        return equals(CORES) ? milli || quantity.suffix().isEmpty() : !milli || unit.isEmpty();
    }

    private String expected() {
        if (equals(PODS) || equals(VOLUMES)) {
            return "a whole number";
        }
        if (equals(CORES)) {
            return "a number of cores, such as 2, 0.5 or 500m";
        }
        return unit.isEmpty() ? "a number" : "a number of " + unit + "B, or a quantity such as 512Mi or 2Gi";
    }
}
