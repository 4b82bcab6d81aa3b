package dev.podpool.config.yaml;

import static dev.podpool.config.yaml.Remarks.quote;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A map with fixed keys. There is no schema beside the reader: a key is valid because the reader asks for it, and
 * {@link #finish} refuses the rest.
 */
public final class YamlSection {
    private final String what;
    private final YamlValue self;
    private final Remarks report;
    private final Map<String, YamlNode.Entry> entries;
    private final Set<String> known = new LinkedHashSet<>();

    YamlSection(String what, YamlValue self, Remarks report) {
        this.what = what;
        this.self = self;
        this.report = report;
        this.entries = self.entries();
    }

    public SourceLine place() {
        return self.place();
    }

    public YamlValue get(String key) {
        known.add(key);
        YamlNode.Entry entry = entries.get(key);
        return entry == null ? self.child(key, null, place().line()) : self.child(key, entry);
    }

    public YamlValue require(String key) {
        YamlValue value = get(key);
        if (value.present()) {
            return value;
        }
        // What is not a map at all has been reported as that.
        if (self.isMap() || !self.present()) {
            report.error(value.place(), what + " needs " + quote(key));
        }
        return self.child(key, null, value.place().line());
    }

    /** Makes those of the keys valid that it has and nobody has asked for, and returns them. Their values stay unread. */
    public List<String> skip(Predicate<String> keys) {
        List<String> skipped = otherKeys().stream().filter(keys).toList();
        known.addAll(skipped);
        return skipped;
    }

    /** Tells whether the key is there, without making it valid. */
    public boolean has(String key) {
        return entries.containsKey(key);
    }

    /** The keys that nobody has asked for so far. */
    public List<String> otherKeys() {
        return entries.keySet().stream().filter(key -> !known.contains(key)).toList();
    }

    /** The valid key of which this one looks like a misspelling. */
    public Optional<String> meantBy(String key) {
        return Spelling.meant(key, known);
    }

    public boolean definesAnchorUnder(String key) {
        YamlNode.Entry entry = entries.get(key);
        return entry != null && entry.anchored();
    }

    public void error(String message) {
        report.error(place(), message);
    }

    public void note(String message) {
        report.note(place(), message);
    }

    /** Call once every key has been asked for. */
    public void finish() {
        finish(what);
    }

    /** The same, where the valid keys depend on the kind of section, which the message should then name. */
    public void finish(String kind) {
        entries.forEach((key, entry) -> {
            if (!known.contains(key) && !report.full()) {
                String hint = meantBy(key)
                        .map(meant -> "did you mean " + quote(meant) + "?")
                        .orElseGet(() -> "its keys are " + String.join(", ", Spelling.nearestFirst(key, known)));
                report.error(
                        new SourceLine(place().file(), entry.line()),
                        "unknown key " + quote(key) + " in " + kind + "; " + hint);
            }
        });
    }
}
