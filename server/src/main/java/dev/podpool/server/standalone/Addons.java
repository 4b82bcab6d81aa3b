package dev.podpool.server.standalone;

import dev.podpool.kubelet.KubeletReconciler;
import dev.podpool.operator.ZuulOperator;
import dev.podpool.runtime.ConfigListener;
import dev.podpool.runtime.Settings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;

/** The optional parts that run in the reconciler's process. */
public final class Addons {
    private Addons() {}

    /** Starts those that the settings switch on. */
    public static List<ConfigListener> start(Settings settings, MeterRegistry metrics) {
        List<ConfigListener> addons = new ArrayList<>();
        KubeletReconciler.ifWanted(settings, metrics).ifPresent(addons::add);
        if (settings.isOn("PODPOOL_OPERATOR")) {
            addons.add(ZuulOperator.start(settings, metrics));
        }
        return addons;
    }
}
