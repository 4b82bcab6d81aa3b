package dev.podpool.config;

import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The top levels of several files, read as one: their lists are joined, and any other key may be in only one. */
public final class Fragments {
    private static final Set<String> IMAGE_BUILDER_KEYS =
            Set.of("diskimages", "elements-dir", "images-dir", "build-log-dir", "build-log-retention");

    private final List<YamlSection> files;

    Fragments(List<YamlValue> documents, String what) {
        files = documents.stream()
                .filter(YamlValue::present)
                .map(document -> document.section(what))
                .toList();
    }

    /** Holds one file's items at a time. */
    public Iterable<YamlSection> all(String key, String what) {
        return () -> files.stream()
                .flatMap(file -> file.get(key).sections(what).stream())
                .iterator();
    }

    public Optional<YamlValue> single(String key) {
        List<YamlValue> given = files.stream()
                .map(file -> file.get(key))
                .filter(YamlValue::present)
                .toList();
        given.stream()
                .skip(1)
                .forEach(
                        again -> again.error("is already set at " + given.get(0).place()));
        return given.stream().findFirst();
    }

    /** Call once every key has been asked for. */
    void finish() {
        for (YamlSection file : files) {
            List<String> builderKeys = file.otherKeys().stream()
                    .filter(IMAGE_BUILDER_KEYS::contains)
                    .toList();
            if (!builderKeys.isEmpty()) {
                file.note("skipped the image builder's " + String.join(", ", builderKeys));
            }
            List<String> ownKeys = file.otherKeys().stream()
                    .filter(key -> holdsAnchors(file, key))
                    .toList();
            Stream.concat(builderKeys.stream(), ownKeys.stream()).forEach(file::get);
            file.finish();
        }
    }

    /** People keep shared parts under a key of their own, which Nodepool's launcher ignores. */
    private static boolean holdsAnchors(YamlSection file, String key) {
        return key.startsWith("_")
                || key.startsWith("x-")
                || (file.definesAnchorUnder(key) && file.meantBy(key).isEmpty());
    }
}
