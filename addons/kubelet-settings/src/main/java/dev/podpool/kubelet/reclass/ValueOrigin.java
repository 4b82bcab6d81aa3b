package dev.podpool.kubelet.reclass;

/**
 * Where a value is written.
 *
 * @param file relative to the model's folder
 * @param line from 1, or 0 for a value that no file spells out
 * @param key the key path, such as {@code _param:cluster_name}
 */
public record ValueOrigin(String file, int line, String key) {
    ValueOrigin below(String child) {
        return new ValueOrigin(file, line, key.isEmpty() ? child : key + ":" + child);
    }

    ValueOrigin at(int otherLine) {
        return new ValueOrigin(file, otherLine, key);
    }

    public String place() {
        return line == 0 ? file : file + ":" + line;
    }

    @Override
    public String toString() {
        return key.isEmpty() ? place() : place() + ": " + key;
    }
}
