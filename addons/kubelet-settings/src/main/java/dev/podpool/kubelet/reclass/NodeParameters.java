package dev.podpool.kubelet.reclass;

import dev.podpool.kubelet.reclass.ParameterSlot.Borrowed;
import dev.podpool.kubelet.reclass.ParameterSlot.Items;
import dev.podpool.kubelet.reclass.ParameterSlot.Keys;
import dev.podpool.kubelet.reclass.ParameterSlot.Layer;
import dev.podpool.kubelet.reclass.ParameterSlot.Leaf;
import dev.podpool.kubelet.reclass.ParameterSlot.Mode;
import dev.podpool.kubelet.reclass.ParameterSlot.Shape;
import dev.podpool.kubelet.reclass.ParameterSlot.Written;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A node's parameters. A key is merged and its references are followed when it is first asked for, which is after all
 * classes are known: a later {@code _param} changes every earlier use. Not safe for several threads.
 */
public final class NodeParameters {
    /** This depth keeps well within a thread's stack, and allows a chain of 200 references. */
    private static final int MAX_RECURSION = 250;

    private static final int MAX_DEPTH = 120;
    /** References can double a value at each step. One unit is a value, or 16 characters of composed text. */
    private static final int MAX_WORK = 1_000_000;

    private static final Pattern COLON = Pattern.compile("(?<!\\\\):");

    /** A reference to a key that does not exist. */
    static final class Unresolved extends ModelException {
        Unresolved(ValueOrigin origin, String path) {
            super(origin, "cannot resolve ${" + path + "}");
        }
    }

    /** Ends the whole resolution, where other problems are collected. */
    private static final class TooLarge extends ModelException {
        TooLarge(ValueOrigin origin, String problem) {
            super(origin, problem);
        }
    }

    /**
     * A scalar and where it comes from.
     *
     * @param trail the assignment that won, then each place that a whole-value reference leads to
     */
    public record Traced(String key, @Nullable Object value, List<ValueOrigin> trail) {}

    private final ParameterSlot root = new ParameterSlot();
    private final MergeRules merge;
    private int recursion;
    private long work;

    NodeParameters(List<WrittenValue.Mapping> files, ReclassOptions options) {
        merge = new MergeRules(options);
        root.layers.add(new Written(new WrittenValue.Mapping(Map.of(), new ValueOrigin("", 0, "")), Mode.MERGE, false));
        files.forEach(file -> root.layers.add(new Written(file, Mode.MERGE, false)));
    }

    /** Whether a key path such as {@code kubernetes:pool} exists. The empty path is the whole. */
    public boolean has(String path) {
        return find(path).isPresent();
    }

    /**
     * The value at a key path, as maps, lists, strings, booleans, BigIntegers and doubles. Null if it is null or absent.
     *
     * @throws ModelException with every problem at or below the path
     */
    public @Nullable Object get(String path) {
        return find(path).map(this::value).orElse(null);
    }

    /** The assignment that has the last word on a key path, which must exist. */
    public ValueOrigin origin(String path) {
        ParameterSlot slot = find(path).orElseThrow();
        return shape(slot) instanceof Leaf leaf ? leaf.trail().get(leaf.trail().size() - 1) : slot.lastOrigin();
    }

    /** Every scalar at or below a key path. */
    public List<Traced> trace(String path) {
        List<Traced> found = new ArrayList<>();
        find(path).ifPresent(slot -> {
            value(slot); // Refuses what has no end.
            trace(slot, path, found);
        });
        return found;
    }

    private void trace(ParameterSlot slot, String path, List<Traced> found) {
        Shape shape = shape(slot);
        String prefix = path.isEmpty() ? "" : path + ":";
        if (shape instanceof Keys map) {
            map.keys().forEach((key, child) -> trace(child, prefix + key, found));
        } else if (shape instanceof Items list) {
            for (int i = 0; i < list.items().size(); i++) {
                trace(list.items().get(i), prefix + i, found);
            }
        } else if (shape instanceof Leaf leaf) {
            found.add(new Traced(path, leaf.value(), leaf.trail()));
        }
    }

    private Optional<ParameterSlot> find(String path) {
        ParameterSlot slot = root;
        String[] keys = path.isEmpty() ? new String[0] : COLON.split(path, -1);
        for (int i = 0; i < keys.length && slot != null; i++) {
            Shape shape = shape(slot);
            if (shape instanceof Items list && i < keys.length - 1 && keys[i].matches("\\d{1,9}")) {
                // reclass takes an index on the way to a key, though not at the end.
                int index = Integer.parseInt(keys[i]);
                slot = index < list.items().size() ? list.items().get(index) : null;
            } else {
                slot = shape instanceof Keys map ? map.keys().get(keys[i]) : null;
            }
        }
        return Optional.ofNullable(slot);
    }

    private @Nullable Object value(ParameterSlot slot) {
        Set<String> problems = new LinkedHashSet<>();
        Object value = value(slot, 0, problems);
        if (!problems.isEmpty()) {
            throw new ModelException(problems);
        }
        return value;
    }

    private @Nullable Object value(ParameterSlot slot, int depth, Set<String> problems) {
        if (depth > MAX_DEPTH) {
            throw new TooLarge(
                    slot.lastOrigin(), "holds itself through a reference, or is over " + MAX_DEPTH + " levels deep");
        }
        Shape shape;
        try {
            shape = shape(slot);
        } catch (TooLarge e) {
            throw e;
        } catch (ModelException e) {
            problems.add(String.valueOf(e.getMessage()));
            return null;
        }
        if (shape instanceof Leaf leaf) {
            spend(leaf.value() instanceof String text ? 1 + text.length() / 16 : 1, slot.lastOrigin());
            return leaf.value();
        }
        return nested(slot.lastOrigin(), () -> contents(shape, depth, problems));
    }

    private Object contents(Shape shape, int depth, Set<String> problems) {
        if (shape instanceof Items list) {
            List<@Nullable Object> items = new ArrayList<>();
            list.items().forEach(item -> items.add(value(item, depth + 1, problems)));
            return items;
        }
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        ((Keys) shape).keys().forEach((key, child) -> map.put(key, value(child, depth + 1, problems)));
        return map;
    }

    private Shape shape(ParameterSlot slot) {
        if (slot.shape != null) {
            return slot.shape;
        }
        if (slot.failure != null) {
            throw slot.failure;
        }
        if (slot.merging) {
            throw new ModelException(slot.lastOrigin(), "its references lead back to itself");
        }
        slot.merging = true;
        try {
            slot.shape = nested(slot.lastOrigin(), () -> merge.layers(slot.layers, this::shape));
            return slot.shape;
        } catch (ModelException e) {
            slot.failure = e;
            throw e;
        } finally {
            slot.merging = false;
        }
    }

    private Shape shape(Layer layer) {
        spend(1, layer.origin());
        if (!(layer instanceof Written written)) {
            return borrow(((Borrowed) layer).from(), layer.origin());
        }
        WrittenValue source = written.source();
        if (source instanceof WrittenValue.Mapping mapping) {
            var map = new Keys();
            mapping.entries().forEach((key, value) -> {
                Mode mode = written.inList()
                        ? Mode.MERGE
                        : key.startsWith("~") ? Mode.REPLACE : key.startsWith("=") ? Mode.FREEZE : Mode.MERGE;
                map.add(mode == Mode.MERGE ? key : key.substring(1), new Written(value, mode, written.inList()));
            });
            return map;
        }
        if (source instanceof WrittenValue.Sequence sequence) {
            List<ParameterSlot> items = new ArrayList<>();
            sequence.items().forEach(item -> items.add(ParameterSlot.of(new Written(item, Mode.MERGE, true))));
            return new Items(items);
        }
        if (source instanceof WrittenValue.Interpolated text) {
            List<ReferenceText.Piece> parts = text.template().parts();
            return parts.size() == 1 && parts.get(0) instanceof ReferenceText.Reference whole
                    ? borrow(target(whole, source.origin()), source.origin())
                    : new Leaf(text(text), source.origin());
        }
        return new Leaf(((WrittenValue.Scalar) source).value(), source.origin());
    }

    /** A copy of another slot's shape, so that merging onto it leaves the other as it is. */
    private Shape borrow(ParameterSlot from, ValueOrigin reference) {
        Shape shape = shape(from);
        if (shape instanceof Keys map) {
            spend(map.keys().size(), reference);
            var copy = new Keys();
            map.keys().forEach((key, child) -> copy.add(key, new Borrowed(child, reference)));
            return copy;
        }
        if (shape instanceof Items list) {
            spend(list.items().size(), reference);
            List<ParameterSlot> copy = new ArrayList<>();
            list.items().forEach(item -> copy.add(ParameterSlot.of(new Borrowed(item, reference))));
            return new Items(copy);
        }
        var leaf = (Leaf) shape;
        return new Leaf(leaf.value(), reference, leaf);
    }

    String text(WrittenValue.Interpolated source) {
        return text(source.template(), source.origin());
    }

    private String text(ReferenceText template, ValueOrigin origin) {
        var text = new StringBuilder();
        for (ReferenceText.Piece part : template.parts()) {
            if (part instanceof ReferenceText.Literal literal) {
                text.append(literal.text());
            } else if (part instanceof ReferenceText.Reference reference) {
                ParameterSlot target = target(reference, origin);
                text.append(PythonScalars.str(value(target)));
            } else {
                throw new ModelException(origin, "podpool does not support inventory queries, $[...]");
            }
        }
        return text.toString();
    }

    private ParameterSlot target(ReferenceText.Reference reference, ValueOrigin origin) {
        String path = nested(origin, () -> text(reference.path(), origin));
        return find(path).filter(slot -> slot != root).orElseThrow(() -> new Unresolved(origin, path));
    }

    private <T> T nested(ValueOrigin origin, Supplier<T> step) {
        if (recursion >= MAX_RECURSION) {
            throw new TooLarge(origin, "ends a chain of hundreds of references, which is too long");
        }
        recursion++;
        try {
            return step.get();
        } finally {
            recursion--;
        }
    }

    private void spend(int units, ValueOrigin origin) {
        work += units;
        if (work > MAX_WORK) {
            throw new TooLarge(origin, "references expand this node beyond the limit of some 300,000 values");
        }
    }
}
