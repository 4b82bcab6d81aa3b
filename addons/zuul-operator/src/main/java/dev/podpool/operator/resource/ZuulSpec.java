package dev.podpool.operator.resource;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.operator.resource.PodPlacement.ResourcesSpec;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Toleration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the owner of a Zuul asks for, and the source of the CRD. Text that was left out reads as empty. */
public record ZuulSpec(
        @JsonPropertyDescription("Zuul's and Nodepool's images are PREFIX/NAME:VERSION.") @Default("quay.io/zuul-ci")
        String imagePrefix,

        @JsonPropertyDescription("Names of secrets, or objects with a name.")
        List<JsonNode> imagePullSecrets,

        @Default("latest") String zuulImageVersion,
        @Default("latest") String zuulPreviewImageVersion,
        @Default("latest") String zuulRegistryImageVersion,
        @Default("latest") String nodepoolImageVersion,

        @JsonPropertyDescription("Variables for scheduler, web and launchers: a map, or a list as in a container.")
        JsonNode env,

        DatabaseSpec database,
        ZooKeeperSpec zookeeper,
        SchedulerSpec scheduler,
        LauncherSpec launcher,
        ExecutorSpec executor,
        MergerSpec merger,
        WebSpec web,
        FingergwSpec fingergw,
        PreviewSpec preview,
        RegistrySpec registry,

        @JsonPropertyDescription("A section of zuul.conf each. The keys of the secret in secretName are added.")
        Map<String, Map<String, JsonNode>> connections,

        @JsonPropertyDescription("Zuul's authenticators, in the same form as connections.")
        Map<String, Map<String, JsonNode>> auth,

        @JsonPropertyDescription("Secrets that launchers find at /etc/NAME.")
        Map<String, SecretRef> externalConfig,

        @JsonPropertyDescription("Volumes that executors pass on to jobs.")
        List<JobVolume> jobVolumes) {

    private static final int MAX_COUNT = 10_000;
    private static final String SIZE = "^[0-9]{1,18}(\\.[0-9]{1,9})?([KMGTP]i|[kMGTP])?$";
    private static final String CLASS = "The storage class of its claims. Empty means the cluster's default.";
    private static final String CACHE_CLASS = "If set, /var/lib/zuul is a claim of this class and not an emptyDir.";

    private static final String SERVICE =
            "The type of its Service. Empty means ClusterIP for a new one, and leaves an existing one's type alone.";
    private static final String SERVICE_TYPES = "^(ClusterIP|NodePort|LoadBalancer)?$";

    /** @throws IllegalArgumentException naming the field, if a value has the wrong type */
    public static ZuulSpec read(@Nullable JsonNode spec) {
        return SpecReader.read(spec, ZuulSpec.class);
    }

    public record SecretRef(String secretName) {}

    public record DatabaseSpec(
            @JsonPropertyDescription("A secret with the key dburi, for an external database.")
            String secretName,

            @JsonPropertyDescription("Allows one MariaDB, or Percona's members on one node.") @Default("false")
            boolean allowUnsafeConfig,

            @JsonPropertyDescription(CLASS) String storageClassName,
            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record ZooKeeperSpec(
            @JsonPropertyDescription("An external ensemble: HOST:PORT[,HOST:PORT...][/CHROOT].")
            String hosts,

            @JsonPropertyDescription("For an external ensemble, a secret with ca.crt, tls.crt and tls.key.")
            String secretName,

            @JsonPropertyDescription(CLASS) String storageClassName,
            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record SchedulerSpec(
            @JsonPropertyDescription("The tenant config, under the key main.yaml.")
            SecretRef config,

            @Default("1") @Min(1) @Max(MAX_COUNT) int count,
            @JsonPropertyDescription(CLASS) String storageClassName,
            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record LauncherSpec(
            @JsonPropertyDescription("Who launches: podpool and Nodepool (nodepool), zuul-launcher, or both.")
            @Default("nodepool")
            @Pattern("^(nodepool|zuul-launcher|both)$")
            String type,

            @JsonPropertyDescription("The replicas of zuul-launcher.") @Default("1") @Min(1) @Max(MAX_COUNT)
            int count,

            @JsonPropertyDescription("The connections that zuul-launcher serves.") @JsonProperty("connection_filter")
            String connectionFilter,

            @JsonPropertyDescription("The account of the launchers' pods. Empty means the namespace's default account.")
            String serviceAccountName,

            @JsonPropertyDescription("Providers and labels, under the key nodepool.yaml.")
            SecretRef config,

            @JsonPropertyDescription("The storage class of podpool's claim. Empty means the scheduler's.")
            String storageClassName,

            @Default("50Gi") @Pattern(SIZE) String storageSize,
            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {

        public boolean usesNodepoolFile() {
            return !type.equals("zuul-launcher");
        }

        public boolean usesZuulLauncher() {
            return !type.equals("nodepool");
        }
    }

    public record ExecutorSpec(
            @Default("1") @Min(1) @Max(MAX_COUNT) int count,

            @JsonPropertyDescription("The key for logging in to nodes, under the key sshkey. Without it, one is made.")
            SecretRef sshkey,

            @Default("21600") @Min(0) long terminationGracePeriodSeconds,

            @JsonProperty("disk_limit_per_job") @Default("250") @Min(-1)
            long diskLimitPerJob,

            @JsonPropertyDescription(CACHE_CLASS) String storageClassName,
            @Default("50Gi") @Pattern(SIZE) String storageSize,
            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record MergerSpec(
            @Default("0") @Min(0) @Max(MAX_COUNT) int count,
            @JsonPropertyDescription(CACHE_CLASS) String storageClassName,
            @Default("50Gi") @Pattern(SIZE) String storageSize,
            @JsonProperty("command_socket") String commandSocket,
            @JsonProperty("git_dir") String gitDir,

            @JsonProperty("git_http_low_speed_limit") @Nullable
            Long gitHttpLowSpeedLimit,

            @JsonProperty("git_http_low_speed_time") @Nullable
            Long gitHttpLowSpeedTime,

            @JsonProperty("git_timeout") @Nullable Long gitTimeout,
            @JsonProperty("git_user_email") String gitUserEmail,
            @JsonProperty("git_user_name") String gitUserName,
            @JsonProperty("log_config") String logConfig,
            String pidfile,
            @JsonProperty("prometheus_addr") String prometheusAddr,
            @JsonProperty("prometheus_port") @Nullable Long prometheusPort,
            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record WebSpec(
            @Default("1") @Min(0) @Max(MAX_COUNT) int count,

            @JsonPropertyDescription("The URL at which users reach Zuul.")
            String root,

            @JsonProperty("status_url") String statusUrl,

            @JsonPropertyDescription(SERVICE) @Pattern(SERVICE_TYPES)
            String serviceType,

            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record FingergwSpec(
            @Default("1") @Min(0) @Max(MAX_COUNT) int count,

            @JsonPropertyDescription(SERVICE) @Pattern(SERVICE_TYPES)
            String serviceType,

            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record PreviewSpec(
            @Default("0") @Min(0) @Max(MAX_COUNT) int count,

            @JsonPropertyDescription(SERVICE) @Pattern(SERVICE_TYPES)
            String serviceType,

            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record RegistrySpec(
            @Default("0") @Min(0) @Max(MAX_COUNT) int count,
            @Default("80G") @Pattern(SIZE) String volumeSize,
            @JsonPropertyDescription(CLASS) String storageClassName,

            @JsonPropertyDescription("A secret with tls.crt and tls.key. Without it, one is issued.")
            SecretRef tls,

            @JsonPropertyDescription("The registry's config, under the key registry.yaml.")
            SecretRef config,

            @JsonPropertyDescription(SERVICE) @Pattern(SERVICE_TYPES)
            String serviceType,

            ResourcesSpec resources,
            Map<String, String> nodeSelector,
            List<Toleration> tolerations)
            implements PodPlacement {}

    public record JobVolume(
            @Required @Pattern("^(trusted|untrusted)$") String context,
            @Required @Pattern("^(rw|ro)$") String access,
            @Required String path,

            @JsonPropertyDescription("A volume as in a pod, with its name.") @Required
            JsonNode volume) {}
}
