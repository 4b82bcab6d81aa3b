package dev.podpool.audit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks what the jobs themselves met. It needs none of podpool's records, so it still holds after those were lost or
 * restored. A pod is known by its UID, since a name can be used again.
 */
public final class JobAudit {
    /** The exit code with which podpool says that it does not know a command's result. */
    private static final int UNKNOWN = 125;

    /** How a command ended. */
    public record Ending(int exitCode, String output) {}

    private record Use(String job, String pod) {}

    private final Map<String, String> jobByUid = new HashMap<>();
    private final Map<Use, String> uids = new HashMap<>();
    private final Set<String> sabotagedPods = new HashSet<>();
    private final List<String> violations = new ArrayList<>();

    public void sabotage(String pod) {
        sabotagedPods.add(pod);
    }

    public boolean sabotaged(@Nullable String pod) {
        return sabotagedPods.contains(pod);
    }

    /** @param uid null if the API server has no such pod, or is deleting it */
    public void jobBegins(String job, String pod, @Nullable String uid) {
        if (uid != null) {
            uids.put(new Use(job, pod), uid);
            String first = jobByUid.computeIfAbsent(uid, unused -> job);
            if (!first.equals(job)) {
                violations.add("pod " + pod + " went to " + first + " and to " + job);
            }
        }
    }

    /** @param uid as for {@link #jobBegins} */
    public void jobEnds(String job, String pod, @Nullable String uid) {
        String atFirst = uids.remove(new Use(job, pod));
        if ((uid == null || (atFirst != null && !atFirst.equals(uid))) && !sabotaged(pod)) {
            violations.add("pod " + pod + " went while " + job + " used it");
        }
    }

    public void commandEnded(String job, Ending truth, Ending reported) {
        boolean admitted = reported.exitCode() == UNKNOWN && truth.output().startsWith(reported.output());
        if (!reported.equals(truth) && !admitted) {
            violations.add("the command of " + job + " had " + truth + ", and podpool reported " + reported);
        }
    }

    public List<String> violations() {
        return List.copyOf(violations);
    }
}
