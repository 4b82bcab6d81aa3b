package dev.podpool.door;

import java.util.List;

/** Lets a door's checks look into a label's image, through a node that a running podpool lends for a moment. */
public interface NodeProbe {
    /** Throws an {@code IllegalStateException} that says why, if the command could not be run. */
    int exitCodeOf(String label, String tenant, List<String> command);
}
