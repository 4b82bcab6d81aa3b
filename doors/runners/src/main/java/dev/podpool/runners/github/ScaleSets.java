package dev.podpool.runners.github;

import static dev.podpool.runners.ci.CiCall.escape;

import dev.podpool.runners.ci.CiAnswer;
import dev.podpool.runners.ci.CiException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds each label's scale set in the runner group, and makes those that are missing. */
final class ScaleSets {
    private static final String SETS = "runtime/runnerscalesets";

    private final ActionsService service;
    private final String group;
    private final Map<String, Long> ids = new HashMap<>();

    ScaleSets(ActionsService service, String group) {
        this.service = service;
        this.group = group;
    }

    synchronized String path(String label) {
        return SETS + "/" + ids.computeIfAbsent(label, this::findOrMake);
    }

    /** For a set that someone has deleted. */
    synchronized void forget(String label) {
        ids.remove(label);
    }

    long groupId() {
        CiAnswer groups = service.call("GET", "runtime/runnergroups/?groupName=" + escape(group));
        if (groups.require("/count").asInt() == 0) {
            throw new CiException("GitHub has no runner group named " + group);
        }
        return groups.require("/value/0/id").asLong();
    }

    private long findOrMake(String label) {
        long groupId = groupId();
        CiAnswer found = service.call("GET", SETS + "?runnerGroupId=" + groupId + "&name=" + escape(label));
        if (found.require("/count").asInt() > 0) {
            return found.require("/value/0/id").asLong();
        }
        // A runner that updated itself would do so for every job, as each has a fresh pod.
        var set = Map.of(
                "name",
                label,
                "runnerGroupId",
                groupId,
                "labels",
                List.of(Map.of("name", label, "type", "System")),
                "RunnerSetting",
                Map.of("disableUpdate", true));
        return service.call("POST", SETS, call -> call.body(set)).require("/id").asLong();
    }
}
