package dev.podpool.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A command to run in a node.
 *
 * @param command The program and its arguments. No shell expands them.
 * @param id Up to 64 of A-Z, a-z, 0-9 and . _ - A repeat starts nothing, and reads the first one. Default: a new UUID.
 * @param env Variables, beside the container's.
 * @param workingDir Default: the container's.
 * @param input All of standard input, as text. Default: none.
 * @param openInput Whether standard input follows in calls of its own.
 * @param timeoutSeconds When the command gets SIGTERM, after which its exit code is 124. Default: never.
 * @param graceSeconds How long after that SIGKILL follows. Default 10.
 */
public record NewCommand(
        List<String> command,
        @Nullable String id,
        @Nullable Map<String, String> env,
        @Nullable String workingDir,
        @Nullable String input,
        @Nullable Boolean openInput,
        @Nullable Integer timeoutSeconds,
        @Nullable Integer graceSeconds) {

    /** Leaves out all that may be secret. */
    @Override
    public String toString() {
        return "NewCommand " + id;
    }
}
