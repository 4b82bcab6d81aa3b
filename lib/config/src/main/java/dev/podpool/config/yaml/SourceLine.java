package dev.podpool.config.yaml;

/**
 * Where something was written.
 *
 * @param line counts from 1; 0 means the file as a whole
 */
public record SourceLine(String file, int line) {
    @Override
    public String toString() {
        return line == 0 ? file : file + ":" + line;
    }
}
