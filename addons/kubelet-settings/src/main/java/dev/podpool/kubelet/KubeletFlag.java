package dev.podpool.kubelet;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kubelet flags that podpool can also write as a field of {@code KubeletConfiguration}. */
enum KubeletFlag {
    ADDRESS("address", FlagType.ADDRESS),
    ALLOWED_UNSAFE_SYSCTLS("allowedUnsafeSysctls", FlagType.LIST),
    ANONYMOUS_AUTH("authentication.anonymous.enabled", FlagType.BOOLEAN),
    AUTHENTICATION_TOKEN_WEBHOOK("authentication.webhook.enabled", FlagType.BOOLEAN),
    AUTHORIZATION_MODE("authorization.mode", FlagType.TEXT),
    CGROUP_DRIVER("cgroupDriver", FlagType.TEXT),
    CLIENT_CA_FILE("authentication.x509.clientCAFile", FlagType.TEXT),
    CLUSTER_DNS("clusterDNS", FlagType.LIST),
    CLUSTER_DOMAIN("clusterDomain", FlagType.TEXT),
    CONTAINER_LOG_MAX_FILES("containerLogMaxFiles", FlagType.INTEGER),
    CONTAINER_LOG_MAX_SIZE("containerLogMaxSize", FlagType.TEXT),
    CONTAINER_RUNTIME_ENDPOINT("containerRuntimeEndpoint", FlagType.TEXT),
    CPU_CFS_QUOTA("cpuCFSQuota", FlagType.BOOLEAN),
    CPU_MANAGER_POLICY("cpuManagerPolicy", FlagType.TEXT),
    EVENT_QPS("eventRecordQPS", FlagType.INTEGER),
    EVICTION_HARD("evictionHard", FlagType.THRESHOLDS),
    EVICTION_SOFT("evictionSoft", FlagType.THRESHOLDS),
    EVICTION_SOFT_GRACE_PERIOD("evictionSoftGracePeriod", FlagType.PAIRS),
    FAIL_SWAP_ON("failSwapOn", FlagType.BOOLEAN),
    FEATURE_GATES("featureGates", FlagType.SWITCHES),
    FILE_CHECK_FREQUENCY("fileCheckFrequency", FlagType.DURATION),
    HAIRPIN_MODE("hairpinMode", FlagType.TEXT),
    IMAGE_GC_HIGH_THRESHOLD("imageGCHighThresholdPercent", FlagType.INTEGER),
    IMAGE_GC_LOW_THRESHOLD("imageGCLowThresholdPercent", FlagType.INTEGER),
    KUBE_API_BURST("kubeAPIBurst", FlagType.INTEGER),
    KUBE_API_QPS("kubeAPIQPS", FlagType.INTEGER),
    KUBE_RESERVED("kubeReserved", FlagType.PAIRS),
    MAX_PODS("maxPods", FlagType.INTEGER),
    NODE_STATUS_UPDATE_FREQUENCY("nodeStatusUpdateFrequency", FlagType.DURATION),
    POD_MANIFEST_PATH("staticPodPath", FlagType.TEXT),
    POD_MAX_PIDS("podPidsLimit", FlagType.INTEGER),
    PODS_PER_CORE("podsPerCore", FlagType.INTEGER),
    PROTECT_KERNEL_DEFAULTS("protectKernelDefaults", FlagType.BOOLEAN),
    READ_ONLY_PORT("readOnlyPort", FlagType.INTEGER),
    REGISTRY_BURST("registryBurst", FlagType.INTEGER),
    REGISTRY_QPS("registryPullQPS", FlagType.INTEGER),
    RESERVED_CPUS("reservedSystemCPUs", FlagType.TEXT),
    RESOLV_CONF("resolvConf", FlagType.TEXT),
    ROTATE_CERTIFICATES("rotateCertificates", FlagType.BOOLEAN),
    RUNTIME_REQUEST_TIMEOUT("runtimeRequestTimeout", FlagType.DURATION),
    SERIALIZE_IMAGE_PULLS("serializeImagePulls", FlagType.BOOLEAN),
    STREAMING_CONNECTION_IDLE_TIMEOUT("streamingConnectionIdleTimeout", FlagType.DURATION),
    SYNC_FREQUENCY("syncFrequency", FlagType.DURATION),
    SYSTEM_RESERVED("systemReserved", FlagType.PAIRS),
    TLS_CIPHER_SUITES("tlsCipherSuites", FlagType.LIST),
    TLS_MIN_VERSION("tlsMinVersion", FlagType.TEXT),
    TOPOLOGY_MANAGER_POLICY("topologyManagerPolicy", FlagType.TEXT),
    V("logging.verbosity", FlagType.INTEGER);

    /** Dots in a field's name lead into nested maps. */
    final String field;

    final FlagType type;

    KubeletFlag(String field, FlagType type) {
        this.field = field;
        this.type = type;
    }

    static Optional<KubeletFlag> ofFlag(String flag) {
        return Arrays.stream(values())
                .filter(setting -> setting.flag().equals(flag))
                .findFirst();
    }

    /** Returns the flag's name, without its leading dashes. */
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
