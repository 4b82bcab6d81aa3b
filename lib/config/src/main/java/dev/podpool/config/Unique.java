package dev.podpool.config;

import static dev.podpool.config.yaml.Report.quote;

import dev.podpool.config.yaml.Place;
import dev.podpool.config.yaml.Section;
import java.util.HashMap;
import java.util.Map;

/** Refuses a name that is given twice, where Nodepool would silently keep the last. */
final class Unique {
    private final String what;
    private final Map<String, Place> seen = new HashMap<>();

    Unique(String what) {
        this.what = what;
    }

    /** An empty name stands for one that has been refused already. */
    void claim(String name, Section section) {
        Place first = name.isEmpty() ? null : seen.putIfAbsent(name, section.place());
        if (first != null) {
            section.error(what + " " + quote(name) + " is already defined at " + first);
        }
    }
}
