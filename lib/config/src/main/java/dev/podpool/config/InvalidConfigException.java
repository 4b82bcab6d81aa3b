package dev.podpool.config;

import static java.util.stream.Collectors.joining;

import dev.podpool.config.yaml.Remark;
import java.util.List;

/** Everything that is wrong with a config. The message has one line for each error. */
public final class InvalidConfigException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient List<Remark> errors;

    InvalidConfigException(List<Remark> errors) {
        super(errors.stream().map(Remark::toString).collect(joining("\n")));
        this.errors = errors;
    }

    public List<Remark> errors() {
        return errors;
    }
}
