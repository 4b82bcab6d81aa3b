package dev.podpool.kubelet;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kubelet flags that podpool can also write as a field of {@code KubeletConfiguration}. */
enum Setting {
    ADDRESS("address", ValueType.ADDRESS),
    ALLOWED_UNSAFE_SYSCTLS("allowedUnsafeSysctls", ValueType.LIST),
    ANONYMOUS_AUTH("authentication.anonymous.enabled", ValueType.BOOLEAN),
    AUTHENTICATION_TOKEN_WEBHOOK("authentication.webhook.enabled", ValueType.BOOLEAN),
    AUTHORIZATION_MODE("authorization.mode", ValueType.TEXT),
    CGROUP_DRIVER("cgroupDriver", ValueType.TEXT),
    CLIENT_CA_FILE("authentication.x509.clientCAFile", ValueType.TEXT),
    CLUSTER_DNS("clusterDNS", ValueType.LIST),
    CLUSTER_DOMAIN("clusterDomain", ValueType.TEXT),
    CONTAINER_LOG_MAX_FILES("containerLogMaxFiles", ValueType.INTEGER),
    CONTAINER_LOG_MAX_SIZE("containerLogMaxSize", ValueType.TEXT),
    CONTAINER_RUNTIME_ENDPOINT("containerRuntimeEndpoint", ValueType.TEXT),
    CPU_CFS_QUOTA("cpuCFSQuota", ValueType.BOOLEAN),
    CPU_MANAGER_POLICY("cpuManagerPolicy", ValueType.TEXT),
    EVENT_QPS("eventRecordQPS", ValueType.INTEGER),
    EVICTION_HARD("evictionHard", ValueType.THRESHOLDS),
    EVICTION_SOFT("evictionSoft", ValueType.THRESHOLDS),
    EVICTION_SOFT_GRACE_PERIOD("evictionSoftGracePeriod", ValueType.PAIRS),
    FAIL_SWAP_ON("failSwapOn", ValueType.BOOLEAN),
    FEATURE_GATES("featureGates", ValueType.SWITCHES),
    FILE_CHECK_FREQUENCY("fileCheckFrequency", ValueType.DURATION),
    HAIRPIN_MODE("hairpinMode", ValueType.TEXT),
    IMAGE_GC_HIGH_THRESHOLD("imageGCHighThresholdPercent", ValueType.INTEGER),
    IMAGE_GC_LOW_THRESHOLD("imageGCLowThresholdPercent", ValueType.INTEGER),
    KUBE_API_BURST("kubeAPIBurst", ValueType.INTEGER),
    KUBE_API_QPS("kubeAPIQPS", ValueType.INTEGER),
    KUBE_RESERVED("kubeReserved", ValueType.PAIRS),
    MAX_PODS("maxPods", ValueType.INTEGER),
    NODE_STATUS_UPDATE_FREQUENCY("nodeStatusUpdateFrequency", ValueType.DURATION),
    POD_MANIFEST_PATH("staticPodPath", ValueType.TEXT),
    POD_MAX_PIDS("podPidsLimit", ValueType.INTEGER),
    PODS_PER_CORE("podsPerCore", ValueType.INTEGER),
    PROTECT_KERNEL_DEFAULTS("protectKernelDefaults", ValueType.BOOLEAN),
    READ_ONLY_PORT("readOnlyPort", ValueType.INTEGER),
    REGISTRY_BURST("registryBurst", ValueType.INTEGER),
    REGISTRY_QPS("registryPullQPS", ValueType.INTEGER),
    RESERVED_CPUS("reservedSystemCPUs", ValueType.TEXT),
    RESOLV_CONF("resolvConf", ValueType.TEXT),
    ROTATE_CERTIFICATES("rotateCertificates", ValueType.BOOLEAN),
    RUNTIME_REQUEST_TIMEOUT("runtimeRequestTimeout", ValueType.DURATION),
    SERIALIZE_IMAGE_PULLS("serializeImagePulls", ValueType.BOOLEAN),
    STREAMING_CONNECTION_IDLE_TIMEOUT("streamingConnectionIdleTimeout", ValueType.DURATION),
    SYNC_FREQUENCY("syncFrequency", ValueType.DURATION),
    SYSTEM_RESERVED("systemReserved", ValueType.PAIRS),
    TLS_CIPHER_SUITES("tlsCipherSuites", ValueType.LIST),
    TLS_MIN_VERSION("tlsMinVersion", ValueType.TEXT),
    TOPOLOGY_MANAGER_POLICY("topologyManagerPolicy", ValueType.TEXT),
    V("logging.verbosity", ValueType.INTEGER);

    /** Dots lead into nested maps. */
    final String field;

    final ValueType type;

    Setting(String field, ValueType type) {
        this.field = field;
        this.type = type;
    }

    static Optional<Setting> ofFlag(String flag) {
        return Arrays.stream(values())
                .filter(setting -> setting.flag().equals(flag))
                .findFirst();
    }

    /** Without its dashes in front. */
    String flag() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Its value in a {@code KubeletConfiguration}, or null. */
    @Nullable
    Object in(@Nullable Object configuration) {
        Object value = configuration;
        for (String key : field.split("\\.")) {
            value = value instanceof Map<?, ?> map ? map.get(key) : null;
        }
        return value;
    }
}
