package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One key of one node, with everything that the classes assign to it. {@link Parameters} works out the result. */
final class Slot {
    enum Mode {
        MERGE,
        /** Written {@code ~key}. */
        REPLACE,
        /** Written {@code =key}. */
        FREEZE
    }

    sealed interface Layer {
        Origin origin();

        default Mode mode() {
            return Mode.MERGE;
        }
    }

    /** @param inList maps in a list never merge, so their keys have no prefixes */
    record Written(Source source, Mode mode, boolean inList) implements Layer {
        @Override
        public Origin origin() {
            return source.origin();
        }
    }

    /** A part of a map or list that a reference brought here. */
    record Borrowed(Slot from, Origin origin) implements Layer {}

    /** The merged layers, one level deep, so that a map may refer to its own keys. */
    sealed interface Shape {}

    /** @param referred the leaf that it has its value from, if it is a whole-value reference */
    record Leaf(
            @Nullable Object value, Origin origin, @Nullable Leaf referred) implements Shape {
        Leaf(@Nullable Object value, Origin origin) {
            this(value, origin, null);
        }

        List<Origin> trail() {
            List<Origin> trail = new ArrayList<>();
            for (Leaf leaf = this; leaf != null; leaf = leaf.referred) {
                trail.add(leaf.origin);
            }
            return trail;
        }
    }

    record Items(List<Slot> items) implements Shape {}

    record Keys(Map<String, Slot> keys) implements Shape {
        Keys() {
            this(new LinkedHashMap<>());
        }

        void add(String key, Layer layer) {
            keys.computeIfAbsent(key, absent -> new Slot()).layers.add(layer);
        }
    }

    final List<Layer> layers = new ArrayList<>(2);

    @Nullable
    Shape shape;

    @Nullable
    ModelException failure;

    boolean merging;

    static Slot of(Layer layer) {
        var slot = new Slot();
        slot.layers.add(layer);
        return slot;
    }

    Origin lastOrigin() {
        return layers.get(layers.size() - 1).origin();
    }
}
