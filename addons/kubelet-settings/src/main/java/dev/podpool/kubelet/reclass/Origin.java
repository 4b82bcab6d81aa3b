package dev.podpool.kubelet.reclass;

/**
 * Where a value is written.
 *
 * @param file relative to the model's folder
 * @param line from 1, or 0 for a value that no file spells out
 * @param key the key path, such as {@code _param:cluster_name}
 */
public record Origin(String file, int line, String key) {
    Origin below(String child) {
        return new Origin(file, line, key.isEmpty() ? child : key + ":" + child);
    }

    Origin at(int otherLine) {
        return new Origin(file, otherLine, key);
    }

    public String place() {
        return line == 0 ? file : file + ":" + line;
    }

    @Override
    public String toString() {
        return key.isEmpty() ? place() : place() + ": " + key;
    }
}
