package dev.podpool.launcher.kubernetes;

import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;

/** The hosts of one cluster that take no new pods, which a drain does first. Without the right to see them, none. */
public final class Cordons implements AutoCloseable {
    private static final Duration RETRY_DENIED = Duration.ofMinutes(5);

    private final PatientInformer<Node> watch;

    /** @param cordoned runs, on the watch's thread, when there is one more */
    public Cordons(ApiServer api, Runnable cordoned) {
        watch = new PatientInformer<>(
                api,
                ApiServer.core(null, "nodes"),
                client -> client.nodes().withField("spec.unschedulable", "true"),
                (before, after) -> {
                    if (after != null) {
                        cordoned.run();
                    }
                });
        watch.optional().start(() -> {}, refusal -> refusal.code() == 403 ? RETRY_DENIED : PatientInformer.RETRY);
    }

    public boolean include(String host) {
        return watch.has(host);
    }

    @Override
    public void close() {
        watch.close();
    }
}
