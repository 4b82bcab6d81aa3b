package dev.podpool.runtime;

import dev.podpool.kafka.Kafka;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A process's environment variables as a value, so that several services can share a JVM. */
public record ServiceSettings(Map<String, String> environment) {
    public ServiceSettings {
        environment = Map.copyOf(environment);
    }

    public static ServiceSettings fromEnvironment() {
        return new ServiceSettings(System.getenv());
    }

    public ServiceSettings with(String name, String value) {
        var changed = new HashMap<>(environment);
        changed.put(name, value);
        return new ServiceSettings(changed);
    }

    /**
     * Binds a {@code @ConfigurationProperties} record, for code that is not a bean. A bean has the record injected.
     *
     * @throws IllegalArgumentException naming a variable of the record whose value is wrong
     */
    public <T extends Record> T as(Class<T> type) {
        return new DeclaredSettings(this).bind(type);
    }

    /**
     * Reads a variable that another program defines, such as {@code KUBECONFIG}. An empty value counts as unset, as
     * templates and Compose files often leave one.
     */
    public Optional<String> get(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isBlank());
    }

    public int number(String name, int otherwise, int least, int most) {
        return DeclaredSettings.number(name, get(name).map(String::strip).orElse("" + otherwise), least, most);
    }

    public Kafka kafka() {
        return new dev.podpool.service.Settings(DeclaredSettings.withoutServiceLinks(this)).kafka();
    }

    /** Leaves out the values, which may be secrets. */
    @Override
    public String toString() {
        return "Settings";
    }
}
