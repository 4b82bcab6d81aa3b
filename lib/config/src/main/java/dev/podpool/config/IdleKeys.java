package dev.podpool.config;

import dev.podpool.config.yaml.YamlSection;
import java.util.List;
import java.util.Set;

/**
 * Keys of Nodepool's that do nothing to a pod there either. They get a note. Any other unknown key stays an error,
 * since it may be a misspelt limit.
 */
enum IdleKeys {
    OF_IMAGE_BUILDER(
            "skipped the image builder's %s", "diskimages elements-dir images-dir build-log-dir build-log-retention"),
    OF_OLD_NODEPOOL(
            "skipped %s, which Nodepool no longer reads",
            "cron targets zmq-publishers gearman-servers script-dir ready-script"),
    OF_CLOUDS("skipped %s, which only other drivers read", """
            rate boot-timeout region-name cloud hostname-format clean-floating-ips cloud-images diskimages \
            ignore-provider-quota host-key-checking auto-floating-ip availability-zones networks security-groups \
            username connection-type connection-port key-name console-log flavor-name"""),
    BESIDE_A_SPEC("skipped %s: the label's spec alone shapes its pod, as in Nodepool", """
            image image-pull image-pull-secrets cpu-limit memory-limit storage-limit env node-selector scheduler-name \
            privileged volumes volume-mounts""");

    private final String note;
    private final String keys;

    IdleKeys(String note, String keys) {
        this.note = note;
        this.keys = keys;
    }

    /** Call after the section's own keys have been asked for. */
    void skipIn(YamlSection section) {
        List<String> skipped =
                section.otherKeys().isEmpty() ? List.of() : section.skip(Set.of(keys.split(" "))::contains);
        if (!skipped.isEmpty()) {
            section.note(note.formatted(String.join(", ", skipped)));
        }
    }
}
