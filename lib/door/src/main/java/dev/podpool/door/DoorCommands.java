package dev.podpool.door;

import dev.podpool.client.RequestStates;
import dev.podpool.events.Actor;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;

/** What the commands of all doors have in common. */
public final class DoorCommands {
    /** How long the nodes of a job that its door cannot see any more are left to it. */
    private static final int UNSEEN_LEASE_SECONDS = 86_400;

    private DoorCommands() {}

    /** Names the door as a command's sender, for the history. */
    public static SpecificRecord signed(String door, SpecificRecord command) {
        command.put(
                command.getSchema().getField("by").pos(),
                Actor.newBuilder()
                        .setName("the " + door + " door")
                        .setAdmin(true)
                        .build());
        return command;
    }

    /**
     * The command for a request whose CI system has left the config, or has lost its data. That may be a slip while the
     * job still runs, so its nodes get a lease, which the door lifts if the job comes back into view.
     */
    public static Optional<SpecificRecord> windDown(RequestStatus status) {
        if (RequestStates.isPending(status.getState())) {
            return Optional.of(
                    RequestReleased.newBuilder().setId(status.getId()).build());
        }
        return status.getState() == RequestState.FULFILLED && status.getLeaseSeconds() == 0
                ? Optional.of(LeaseRenewed.newBuilder()
                        .setId(status.getId())
                        .setLeaseSeconds(UNSEEN_LEASE_SECONDS)
                        .build())
                : Optional.empty();
    }
}
