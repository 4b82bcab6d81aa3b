package dev.podpool.commands;

import java.io.IOException;
import java.util.List;

/** The way into one container. It is asked anew for each connection, since tokens expire and nodes die. */
public interface PodLocator {
    /** Throws a {@link CommandException} that says why, if the node can no longer be entered. It does not block. */
    void check();

    /** Starts a process in the container. An {@code IOException} means that another try may work. */
    ExecChannel open(List<String> arguments, boolean terminal) throws IOException, InterruptedException;
}
