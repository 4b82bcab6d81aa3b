package dev.podpool.config;

import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import java.util.List;
import java.util.Optional;

/** The top levels of several files, read as one: their lists are joined, and any other key may be in only one. */
public final class Fragments {
    private final List<YamlSection> files;

    Fragments(List<YamlValue> documents, String what) {
        files = documents.stream()
                .filter(YamlValue::present)
                .map(document -> document.section(what))
                .toList();
    }

    /** The result holds only one file's items in memory at a time. */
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
            IdleKeys.OF_IMAGE_BUILDER.skipIn(file);
            IdleKeys.OF_OLD_NODEPOOL.skipIn(file);
            file.skip(key -> holdsAnchors(file, key));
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
