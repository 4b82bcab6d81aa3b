package dev.podpool.config.yaml;

import static dev.podpool.config.yaml.Remarks.quote;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a key or list item holds, which may be nothing. Asking for the wrong shape reports an error at its line and
 * answers as if it were absent, so a reader needs no error handling and one pass finds every mistake.
 */
public final class YamlValue {
    private static final int MAX_ITEMS = 25_000;
    private static final String A_MAP = "a map of keys and values";

    private final String name;
    private final @Nullable YamlNode node;
    private final SourceLine place;
    private final Remarks report;

    YamlValue(String name, @Nullable YamlNode node, SourceLine place, Remarks report) {
        this.name = name;
        this.node = node;
        this.place = place;
        this.report = report;
    }

    public SourceLine place() {
        return place;
    }

    /** False for a key that is missing, null or left blank. */
    public boolean present() {
        return node != null && !(node instanceof YamlNode.Scalar scalar && scalar.isNull());
    }

    public boolean isMap() {
        return node instanceof YamlNode.Mapping;
    }

    /** Reports an error. The message continues a sentence that starts with the key. */
    public void error(String message) {
        report.error(place, name + " " + message);
    }

    public void note(String message) {
        report.note(place, name + " " + message);
    }

    /** Applies a rule that throws {@code IllegalArgumentException} with what the text must be, as {@link Scalars} do. */
    public <T> Optional<T> as(Function<String, T> rule) {
        if (!(node instanceof YamlNode.Scalar scalar)) {
            return mismatch("a single value");
        }
        if (scalar.isNull()) {
            // A blank is more often a template's missing variable than a wish for the default.
            if (scalar.text().isEmpty()) {
                error("has no value; give one or remove it");
            }
            return Optional.empty();
        }
        Optional<String> unset = Variables.unsetIn(scalar.text());
        if (unset.isPresent()) {
            error("uses the environment variable " + unset.get() + ", which is not set");
            return Optional.empty();
        }
        try {
            return Optional.of(rule.apply(scalar.text()));
        } catch (IllegalArgumentException e) {
            error(e.getMessage() + ", not " + quote(scalar.text()));
            return Optional.empty();
        }
    }

    /** Returns the text, and reports a blank one as an error. */
    public Optional<String> text() {
        return as(text -> {
            Scalars.check(!text.isBlank(), "must be some text");
            return text;
        });
    }

    /** Text as it was spelt, so that {@code 3.10} and {@code no} stay what they are. A null is empty. */
    public String spelling() {
        return present() ? as(text -> text).orElse("") : "";
    }

    public List<YamlValue> list() {
        if (node instanceof YamlNode.Sequence sequence) {
            if (sequence.items().size() > MAX_ITEMS) {
                error("has more than the limit of " + MAX_ITEMS + " items");
                return List.of();
            }
            String itemName = "an item of " + name;
            return sequence.items().stream()
                    .map(item -> child(itemName, item, item.line()))
                    .toList();
        }
        mismatch("a list, with a dash before each item");
        return List.of();
    }

    /** A map whose keys are the user's to choose. */
    public Map<String, YamlValue> map() {
        Map<String, YamlValue> values = new LinkedHashMap<>();
        entries().forEach((key, entry) -> values.put(key, child(quote(key), entry)));
        return values;
    }

    /** A map of text, whose keys and values pass the given rules. */
    public SortedMap<String, String> textMap(UnaryOperator<String> keyRule, UnaryOperator<String> valueRule) {
        SortedMap<String, String> texts = new TreeMap<>();
        map().forEach((key, value) -> {
            int line = value.place.line();
            child("a key of " + name, new YamlNode.Scalar(line, key, false), line)
                    .as(keyRule)
                    .ifPresent(checked -> texts.put(
                            checked, value.present() ? value.as(valueRule).orElse("") : ""));
        });
        return texts;
    }

    /**
     * A map with fixed keys.
     *
     * @param what how messages name it, as in "a pool"
     */
    public YamlSection section(String what) {
        return new YamlSection(what, this, report);
    }

    /** The items of a list of such maps. */
    public List<YamlSection> sections(String what) {
        List<YamlSection> sections = new ArrayList<>();
        for (YamlValue item : list()) {
            if (item.isMap() || !item.present()) {
                sections.add(item.section(what));
            } else {
                item.mismatch(A_MAP);
            }
        }
        return sections;
    }

    Map<String, YamlNode.Entry> entries() {
        if (node instanceof YamlNode.Mapping mapping) {
            return mapping.entries();
        }
        mismatch(A_MAP);
        return Map.of();
    }

    public @Nullable YamlNode node() {
        return node;
    }

    YamlValue child(String childName, YamlNode.Entry entry) {
        if (entry.contradicts() > 0) {
            report.error(
                    new SourceLine(place.file(), entry.line()),
                    "duplicate key %s on lines %d and %d"
                            .formatted(quote(entry.key().text()), entry.contradicts(), entry.line()));
        }
        return child(childName, entry.value(), entry.line());
    }

    YamlValue child(String childName, @Nullable YamlNode child, int line) {
        return new YamlValue(childName, child, new SourceLine(place.file(), line), report);
    }

    private <T> Optional<T> mismatch(String expected) {
        if (present()) {
            String found = node instanceof YamlNode.Scalar scalar ? quote(scalar.text()) : isMap() ? "a map" : "a list";
            error("must be " + expected + ", not " + found);
        }
        return Optional.empty();
    }
}
