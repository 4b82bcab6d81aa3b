package dev.podpool.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * One line of a command's stream. Only a line with an exit code says that the command has ended.
 *
 * @param id The command, once it is known to have started.
 * @param stdout More standard output, in Base64.
 * @param stderr More standard error, in Base64.
 * @param stdoutBytes In a raw stream, how many bytes of standard output follow this line.
 * @param stderrBytes In a raw stream, how many bytes of standard error follow this line.
 * @param exitCode The command's own, 124 after its timeout, or 125 if the result is not known.
 * @param known With the exit code: false if podpool cannot know the result.
 * @param reason Why the command was killed, why its result is not known, or why the stream ends before the command.
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CommandOutput(
        @Nullable String id,
        @Nullable String stdout,
        @Nullable String stderr,
        @Nullable Integer stdoutBytes,
        @Nullable Integer stderrBytes,
        @Nullable Integer exitCode,
        @Nullable Boolean known,
        @Nullable String reason) {

    public static CommandOutput ended(int exitCode, boolean known, String reason) {
        return new CommandOutput(null, null, null, null, null, exitCode, known, reason);
    }

    public static CommandOutput unfinished(String reason) {
        return new CommandOutput(null, null, null, null, null, null, null, reason);
    }
}
