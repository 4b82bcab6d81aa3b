package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One key of one node, with everything that the classes assign to it. {@link NodeParameters} works out the result. */
final class ParameterSlot {
    enum Mode {
        MERGE,
        /** Written {@code ~key}. */
        REPLACE,
        /** Written {@code =key}. */
        FREEZE
    }

    sealed interface Layer {
        ValueOrigin origin();

        default Mode mode() {
            return Mode.MERGE;
        }
    }

    /** @param inList maps in a list never merge, so their keys have no prefixes */
    record Written(WrittenValue source, Mode mode, boolean inList) implements Layer {
        @Override
        public ValueOrigin origin() {
            return source.origin();
        }
    }

    /** A part of a map or list that a reference brought here. */
    record Borrowed(ParameterSlot from, ValueOrigin origin) implements Layer {}

    /** The merged layers, one level deep, so that a map may refer to its own keys. */
    sealed interface Shape {}

    /** @param referred the leaf that it has its value from, if it is a whole-value reference */
    record Leaf(
            @Nullable Object value,
            ValueOrigin origin,
            @Nullable Leaf referred) implements Shape {
        Leaf(@Nullable Object value, ValueOrigin origin) {
            this(value, origin, null);
        }

        List<ValueOrigin> trail() {
            List<ValueOrigin> trail = new ArrayList<>();
            for (Leaf leaf = this; leaf != null; leaf = leaf.referred) {
                trail.add(leaf.origin);
            }
            return trail;
        }
    }

    record Items(List<ParameterSlot> items) implements Shape {}

    record Keys(Map<String, ParameterSlot> keys) implements Shape {
        Keys() {
            this(new LinkedHashMap<>());
        }

        void add(String key, Layer layer) {
            keys.computeIfAbsent(key, absent -> new ParameterSlot()).layers.add(layer);
        }
    }

    final List<Layer> layers = new ArrayList<>(2);

    @Nullable
    Shape shape;

    @Nullable
    ModelException failure;

    boolean merging;

    static ParameterSlot of(Layer layer) {
        var slot = new ParameterSlot();
        slot.layers.add(layer);
        return slot;
    }

    ValueOrigin lastOrigin() {
        return layers.get(layers.size() - 1).origin();
    }
}
