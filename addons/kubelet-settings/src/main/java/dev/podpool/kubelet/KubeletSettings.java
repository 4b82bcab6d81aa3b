package dev.podpool.kubelet;

import dev.podpool.kubelet.reclass.ModelNode;
import dev.podpool.kubelet.reclass.ParameterPath;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a model wants of one host's kubelet, from {@code kubernetes:master:kubelet} or {@code kubernetes:pool:kubelet}. */
public final class KubeletSettings {
    private static final List<Map.Entry<String, KubeletFlag>> KEYS = List.of(
            Map.entry("fail_on_swap", KubeletFlag.FAIL_SWAP_ON),
            Map.entry("address", KubeletFlag.ADDRESS),
            Map.entry("frequency", KubeletFlag.FILE_CHECK_FREQUENCY),
            Map.entry("config", KubeletFlag.POD_MANIFEST_PATH));
    private static final Set<String> OTHER_KEYS = Set.of("allow_privileged", "daemon_opts");
    private static final Pattern PLACEHOLDER = Pattern.compile("<<(\\w+)>>");

    private final String host;
    private final String role;
    private final Map<String, String> flags = new LinkedHashMap<>();
    private final Map<KubeletFlag, Object> values = new EnumMap<>(KubeletFlag.class);
    private final List<String> notes = new ArrayList<>();
    private String swapSetAt;

    /** Empty for a host with neither role. A host with both follows its master keys, as Salt's formula does. */
    public static Optional<KubeletSettings> of(ModelNode node) {
        var kubernetes = new ParameterPath(node.parameters(), "kubernetes");
        // A host that reclass would refuse gets no settings here either.
        node.parameters().get("");
        return Stream.of("master", "pool")
                .filter(role -> kubernetes.at(role).value().isPresent()
                        && !kubernetes.at(role).at("enabled").value().equals(Optional.of(false)))
                .findFirst()
                .map(role -> new KubeletSettings(node.name(), role, kubernetes));
    }

    private KubeletSettings(String host, String role, ParameterPath kubernetes) {
        this.host = host;
        this.role = role;
        ParameterPath kubelet = kubernetes.at(role).at("kubelet");
        swapSetAt = kubelet.at("fail_on_swap").path();
        flags.put(KubeletFlag.FAIL_SWAP_ON.flag(), "true");
        values.put(KubeletFlag.FAIL_SWAP_ON, true);
        KEYS.forEach(key -> take(key.getValue().flag(), kubelet.at(key.getKey())));
        for (String option : kubelet.at("daemon_opts").keys()) {
            ParameterPath value = kubelet.at("daemon_opts").at(option);
            if (!option.matches("[a-z][a-z0-9_-]*")) {
                throw kubelet.at("daemon_opts")
                        .problem("its keys are flags without the leading dashes, such as max-pods");
            }
            take(option.replace('_', '-'), value);
        }
        noteWhatHasNoEffect(kubelet, kubernetes.at("pool:kubelet:fail_on_swap"));
    }

    private void take(String flag, ParameterPath source) {
        String text = source.text().orElse(null);
        if (text == null) {
            return;
        }
        var placeholder = PLACEHOLDER.matcher(text);
        if (placeholder.find()) {
            notes.add("%s is left out: it needs the fact %s, which the host reports to Salt"
                    .formatted(source.path(), placeholder.group(1)));
            return;
        }
        flags.put(flag, text);
        KubeletFlag.ofFlag(flag).ifPresent(setting -> {
            Object value =
                    setting.type.parse(text).orElseThrow(() -> source.problem("expected " + setting.type.expected));
            values.put(setting, value);
            if (value instanceof Boolean) {
                flags.put(flag, value.toString());
            }
            if (setting == KubeletFlag.FAIL_SWAP_ON) {
                swapSetAt = source.parameters().origin(source.path()).toString();
            }
        });
    }

    private void noteWhatHasNoEffect(ParameterPath kubelet, ParameterPath poolSwap) {
        for (String key : kubelet.keys()) {
            if (!OTHER_KEYS.contains(key)
                    && KEYS.stream().noneMatch(known -> known.getKey().equals(key))) {
                notes.add(kubelet.at(key).path() + " is not a kubelet setting, and is ignored");
            }
        }
        if (kubelet.at("allow_privileged")
                .text()
                .flatMap(FlagType.BOOLEAN::parse)
                .equals(Optional.of(false))) {
            notes.add("allow_privileged has no effect, as kubelets no longer have it; use Pod Security admission");
        }
        boolean poolDiffers = poolSwap.text()
                .flatMap(FlagType.BOOLEAN::parse)
                .filter(value -> !value.equals(failSwapOn()))
                .isPresent();
        if (role.equals("master") && poolDiffers) {
            notes.add(poolSwap.path() + " is ignored, as a host with both roles follows kubernetes:master:kubelet");
        }
    }

    public String host() {
        return host;
    }

    /** {@code master} or {@code pool}. */
    public String role() {
        return role;
    }

    public boolean failSwapOn() {
        return Boolean.TRUE.equals(values.get(KubeletFlag.FAIL_SWAP_ON));
    }

    /** What to do about a host that has swap while {@link #failSwapOn} is true. */
    String swapCure() {
        return "turn swap off, or set False at " + swapSetAt;
    }

    /** Every setting as a flag and its text, those that {@link #values} lacks too. */
    Map<String, String> flags() {
        return flags;
    }

    Map<KubeletFlag, Object> values() {
        return values;
    }

    /** What the model says to no effect, or leaves open. */
    public List<String> notes() {
        return notes;
    }

    /** As {@link #notes}, and the flags that a drop-in cannot carry. */
    public List<String> dropInNotes() {
        return Stream.concat(
                        notes.stream(),
                        flags.keySet().stream()
                                .filter(flag -> KubeletFlag.ofFlag(flag).isEmpty())
                                .map(
                                        flag -> "--" + flag
                                                + " of daemon_opts is left out of the drop-in; give it to the kubelet as a flag"))
                .toList();
    }
}
