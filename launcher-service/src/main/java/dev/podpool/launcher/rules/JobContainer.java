package dev.podpool.launcher.rules;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The container of a pod that the job runs in.
 *
 * @param lastEnd how it last ended, if it ever did
 */
public record JobContainer(
        String name,
        boolean running,
        int restarts,
        @Nullable String lastEnd) {
    /** Why the job's files are gone, if the container has ended since it had restarted this often. */
    Optional<String> lossSince(@Nullable Integer restartsWhenReady) {
        boolean restarted = restartsWhenReady != null && restarts > restartsWhenReady;
        return restarted
                ? Optional.of(requireNonNullElse(lastEnd, "container " + name + " ended")
                        + ", and was restarted without its files")
                : Optional.ofNullable(running ? null : lastEnd);
    }
}
