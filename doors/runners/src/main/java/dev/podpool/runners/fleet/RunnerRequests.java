package dev.podpool.runners.fleet;

import dev.podpool.client.InputLimits;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.RequestReleased;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.JobReport;
import dev.podpool.runners.fleet.RunnerOrder.CloseRunner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.specific.SpecificRecord;

/** The commands that a connection sends to the allocator. */
record RunnerRequests(CiConnection connection, String publicKey) {
    /** The metadata key of a job's result. A request that has it left no registration behind. */
    static final String RESULT = "result";

    /** The request has no lease, because a job must outlast an outage of the door of any length. */
    NodesRequested ask(String runner, String label) {
        return NodesRequested.newBuilder()
                .setId(RunnerNames.requestId(runner))
                .setLabels(List.of(label))
                .setTenant(connection.tenant())
                .setPriority(connection.priority())
                .setLeaseSeconds(0)
                .setCredentialKey(publicKey)
                .setRequestor(InputLimits.cut(connection.title(), InputLimits.MAX_NAME))
                .setMetadata(Map.of("system", connection.system()))
                .build();
    }

    LeaseRenewed liftLease(String runner) {
        return LeaseRenewed.newBuilder()
                .setId(RunnerNames.requestId(runner))
                .setLeaseSeconds(0)
                .build();
    }

    MetadataAdded note(String runner, Map<String, String> facts) {
        return MetadataAdded.newBuilder()
                .setId(RunnerNames.requestId(runner))
                .setMetadata(facts)
                .build();
    }

    /** In order. The release is the last. */
    List<SpecificRecord> close(CloseRunner order) {
        List<SpecificRecord> commands = new ArrayList<>();
        JobReport job = order.job();
        Map<String, String> facts = new HashMap<>(job == null ? Map.of() : job.toMetadata());
        if (job != null && job.result() != null) {
            facts.put(RESULT, job.result().name().toLowerCase(Locale.ROOT));
        }
        if (order.problem() != null) {
            facts.put("problem", InputLimits.cut(order.problem(), InputLimits.MAX_TEXT));
        }
        if (!facts.isEmpty()) {
            commands.add(note(order.runner(), facts));
        }
        if (job != null
                && job.result() == JobReport.JobResult.FAILED
                && connection.holdSeconds() > 0
                && order.nodeId() != null) {
            commands.add(NodeHeld.newBuilder()
                    .setNodeId(order.nodeId())
                    .setOwner(InputLimits.cut(job.repository(), InputLimits.MAX_NAME))
                    .setReason(InputLimits.cut("job " + job.name() + " failed", InputLimits.MAX_TEXT))
                    .setSeconds(connection.holdSeconds())
                    .build());
        }
        commands.add(RequestReleased.newBuilder()
                .setId(RunnerNames.requestId(order.runner()))
                .build());
        return commands;
    }
}
