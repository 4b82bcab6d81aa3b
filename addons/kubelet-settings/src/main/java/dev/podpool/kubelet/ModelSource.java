package dev.podpool.kubelet;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Which model to follow, and how far to look into its cluster.
 *
 * @param cluster one of the model's clusters
 * @param context the kubeconfig context of that cluster; if empty, the current one or the pod's own account
 * @param drift whether to ask each kubelet for its settings, which needs the strong right {@code nodes/proxy}
 */
record ModelSource(Path folder, Optional<String> cluster, Optional<String> context, boolean drift, Duration interval) {}
