package dev.podpool.kubelet;

import java.util.List;
import java.util.Optional;

/** The kubelet of the host that this runs on. */
public interface Kubelet {
    /** Its arguments, if it runs or its service definition tells. */
    Optional<List<String>> arguments();

    boolean hostHasSwap();

    /** Restarts it and waits until it stays up. Returns why it did not, or nothing. */
    Optional<String> restart();
}
