package dev.podpool.kubelet.reclass;

import dev.podpool.kubelet.reclass.ParameterSlot.Items;
import dev.podpool.kubelet.reclass.ParameterSlot.Keys;
import dev.podpool.kubelet.reclass.ParameterSlot.Layer;
import dev.podpool.kubelet.reclass.ParameterSlot.Leaf;
import dev.podpool.kubelet.reclass.ParameterSlot.Mode;
import dev.podpool.kubelet.reclass.ParameterSlot.Shape;
import dev.podpool.kubelet.reclass.ParameterSlot.Written;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** reclass's rules for what a later value does to an earlier one. */
record MergeRules(ReclassOptions options) {
    /** @param shapeOf gives a fresh shape for a layer, which merging may change */
    Shape layers(List<Layer> layers, Function<Layer, Shape> shapeOf) {
        Layer previous = layers.get(0);
        Shape result = new Leaf(null, previous.origin());
        NodeParameters.Unresolved overwritten = null;
        int count = unfrozen(layers);
        for (int i = 0; i < count; i++) {
            Layer layer = layers.get(i);
            Shape next;
            try {
                next = shapeOf.apply(layer);
            } catch (NodeParameters.Unresolved e) {
                // A reference need not resolve if a later scalar takes its place.
                if (i == count - 1
                        || !(result instanceof Leaf)
                        || !options.isOn("ignore_overwritten_missing_references", true)) {
                    throw e;
                }
                overwritten = e;
                next = new Leaf(null, layer.origin());
            }
            Shape merged = isNull(result) || layer.mode() == Mode.REPLACE ? next : over(result, next, previous);
            if (merged == null) {
                throw new ModelException(
                        layer.origin(),
                        "cannot merge %s over %s from %s; write the key with ~ in front to replace it"
                                .formatted(
                                        kind(next),
                                        kind(result),
                                        previous.origin().place()));
            }
            result = merged;
            previous = layer;
        }
        if (overwritten != null && !(result instanceof Leaf)) {
            throw overwritten;
        }
        return result;
    }

    /** How many layers count: none after a constant does. */
    private int unfrozen(List<Layer> layers) {
        for (int i = 0; i < layers.size() - 1; i++) {
            if (layers.get(i).mode() == Mode.FREEZE) {
                if (options.isOn("strict_constant_parameters", true)) {
                    throw new ModelException(
                            layers.get(i + 1).origin(),
                            "cannot change a constant, set with = in "
                                    + layers.get(i).origin().place());
                }
                return i + 1;
            }
        }
        return layers.size();
    }

    /** Null if the two do not merge. */
    private @Nullable Shape over(Shape earlier, Shape later, Layer previous) {
        if (earlier instanceof Keys map && later instanceof Keys more) {
            more.keys().forEach((key, slot) -> slot.layers.forEach(layer -> map.add(key, layer)));
            return map;
        }
        if (earlier instanceof Items list && later instanceof Items more) {
            list.items().addAll(more.items());
            return list;
        }
        if (later instanceof Leaf) {
            boolean allowed = earlier instanceof Leaf
                    || (isNull(later) && options.isOn("allow_none_override", false))
                    || options.isOn(
                            earlier instanceof Keys ? "allow_scalar_over_dict" : "allow_scalar_over_list", false);
            return allowed ? later : null;
        }
        if (earlier instanceof Leaf leaf) {
            if (later instanceof Items list && options.isOn("allow_list_over_scalar", false)) {
                list.items()
                        .add(
                                0,
                                ParameterSlot.of(new Written(
                                        new WrittenValue.Scalar(leaf.value(), previous.origin()), Mode.MERGE, true)));
                return list;
            }
            return later instanceof Keys && options.isOn("allow_dict_over_scalar", false) ? later : null;
        }
        return null;
    }

    private static boolean isNull(Shape shape) {
        return shape instanceof Leaf leaf && leaf.value() == null;
    }

    private static String kind(Shape shape) {
        return shape instanceof Keys
                ? "a map"
                : shape instanceof Items ? "a list" : isNull(shape) ? "null" : "a scalar";
    }
}
