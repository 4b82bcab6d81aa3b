package dev.podpool.cli;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The variables that a command runs with, as a value, so that tests can run commands in their own JVM. */
public record Environment(Map<String, String> variables) {
    /** An empty value counts as unset, as templates and Compose files often leave one. */
    public Optional<String> get(String name) {
        return Optional.ofNullable(variables.get(name)).filter(value -> !value.isBlank());
    }

    /** Who is at the keyboard, for listings. */
    public String user() {
        return get("USER").orElse(System.getProperty("user.name"));
    }

    /** The variables without the locale that the start script gives the JVM, so that it reads UTF-8. */
    public Map<String, String> asCallerSetThem() {
        Map<String, String> own = new HashMap<>(variables);
        String callers = own.remove("PODPOOL_CALLER_LC_ALL");
        if (callers != null) {
            own.compute("LC_ALL", (name, scripts) -> callers.isEmpty() ? null : callers);
        }
        return own;
    }

    /** Leaves out the values, which may be secrets. */
    @Override
    public String toString() {
        return "Environment";
    }
}
