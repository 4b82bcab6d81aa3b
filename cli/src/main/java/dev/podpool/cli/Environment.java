package dev.podpool.cli;

import java.util.Map;
import java.util.Optional;

/** The variables that a command runs with, as a value, so that tests can run commands in their own JVM. */
public record Environment(Map<String, String> variables) {
    /** An empty value counts as unset, as templates and Compose files often leave one. */
    public Optional<String> get(String name) {
        return Optional.ofNullable(variables.get(name)).filter(value -> !value.isBlank());
    }

    /** Leaves out the values, which may be secrets. */
    @Override
    public String toString() {
        return "Environment";
    }
}
