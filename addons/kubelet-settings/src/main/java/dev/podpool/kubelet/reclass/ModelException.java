package dev.podpool.kubelet.reclass;

import java.util.Collection;

/** What is wrong with a model, one problem a line. It names files and keys but no values, which may be passwords. */
public class ModelException extends RuntimeException {
    public ModelException(String problem) {
        super(problem);
    }

    public ModelException(ValueOrigin origin, String problem) {
        this(origin + ": " + problem);
    }

    ModelException(Collection<String> problems) {
        this(String.join("\n", problems));
    }
}
