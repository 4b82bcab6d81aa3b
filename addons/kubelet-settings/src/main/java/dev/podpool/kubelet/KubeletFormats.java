package dev.podpool.kubelet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.representer.Representer;

/** The forms in which settings reach a kubelet. */
public final class KubeletFormats {
    /** The drop-in's name sorts late, so that it wins over a distribution's own drop-ins. */
    static final String DROP_IN_NAME = "90-podpool.conf";

    private KubeletFormats() {}

    public static Map<String, Object> dropIn(KubeletSettings settings) {
        return configuration(settings.values());
    }

    public static List<String> flags(KubeletSettings settings) {
        return settings.flags().entrySet().stream()
                .map(flag -> "--" + flag.getKey() + "=" + flag.getValue())
                .toList();
    }

    /** The flags as one line for a shell. */
    public static String commandLine(KubeletSettings settings) {
        return flags(settings).stream()
                .map(flag -> flag.matches("[\\w=.,:/@%+-]*") ? flag : "'" + flag.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }

    /**
     * Writes the drop-in on every OpenShift host of the role, and so leaves out this host's address. A KubeletConfig
     * would be shorter, but from OpenShift 4.21 it may not set failSwapOn.
     */
    public static Map<String, Object> machineConfig(KubeletSettings settings) {
        Map<KubeletFlag, Object> shared = new EnumMap<>(settings.values());
        shared.remove(KubeletFlag.ADDRESS);
        String pool = settings.role().equals("master") ? "master" : "worker";
        String contents =
                Base64.getEncoder().encodeToString(yaml(configuration(shared)).getBytes(UTF_8));
        var file = sorted(Map.of(
                "path",
                "/etc/openshift/kubelet.conf.d/" + DROP_IN_NAME,
                "mode",
                0644,
                "overwrite",
                true,
                "contents",
                Map.of("source", "data:text/plain;charset=utf-8;base64," + contents)));
        return sorted(Map.of(
                "apiVersion",
                "machineconfiguration.openshift.io/v1",
                "kind",
                "MachineConfig",
                "metadata",
                sorted(Map.of(
                        "name",
                        "90-" + pool + "-podpool-kubelet",
                        "labels",
                        Map.of("machineconfiguration.openshift.io/role", pool))),
                "spec",
                Map.of(
                        "config",
                        sorted(Map.of(
                                "ignition", Map.of("version", "3.2.0"),
                                "storage", Map.of("files", List.of(file)))))));
    }

    public static String yaml(@Nullable Object document) {
        var options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setSplitLines(false);
        // The default constructor starts the JDK's logging, which a brief command feels.
        return new Yaml(new SafeConstructor(new LoaderOptions()), new Representer(options), options).dump(document);
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> configuration(Map<KubeletFlag, Object> values) {
        Map<String, Object> top = new LinkedHashMap<>();
        top.put("apiVersion", "kubelet.config.k8s.io/v1beta1");
        top.put("kind", "KubeletConfiguration");
        values.forEach((setting, value) -> {
            Map<String, Object> map = top;
            String[] keys = setting.field.split("\\.");
            for (int i = 0; i < keys.length - 1; i++) {
                map = (Map<String, Object>) map.computeIfAbsent(keys[i], absent -> new TreeMap<>());
            }
            map.put(keys[keys.length - 1], value);
        });
        return top;
    }

    private static Map<String, Object> sorted(Map<String, Object> map) {
        return new TreeMap<>(map);
    }
}
