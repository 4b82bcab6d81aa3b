package dev.podpool.config;

import static dev.podpool.config.yaml.Remarks.quote;

import dev.podpool.config.yaml.SourceLine;
import dev.podpool.config.yaml.YamlSection;
import java.util.HashMap;
import java.util.Map;

/** Refuses a name that is given twice, where Nodepool would silently keep the last. */
final class UniqueNames {
    private final String what;
    private final Map<String, SourceLine> seen = new HashMap<>();

    private final Map<String, Object> definitions = new HashMap<>();

    UniqueNames(String what) {
        this.what = what;
    }

    /** An empty name stands for one that has been refused already. */
    void claim(String name, YamlSection section) {
        SourceLine first = name.isEmpty() ? null : seen.putIfAbsent(name, section.place());
        if (first != null) {
            section.error(what + " " + quote(name) + " is already defined at " + first);
        }
    }

    /** As {@link #claim}, but a name may be defined again in just the same way, which adds nothing. */
    boolean isNew(String name, Object definition, YamlSection section) {
        if (definition.equals(definitions.putIfAbsent(name, definition))) {
            return false;
        }
        claim(name, section);
        return true;
    }
}
