package dev.podpool.kafka;

import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigActivated;
import dev.podpool.events.ConfigChanged;
import dev.podpool.events.ConfigExamined;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.CredentialAsked;
import dev.podpool.events.InputRejected;
import dev.podpool.events.KubeletSettingsWanted;
import dev.podpool.events.LastTick;
import dev.podpool.events.LeaseRenewed;
import dev.podpool.events.LineAsked;
import dev.podpool.events.MetadataAdded;
import dev.podpool.events.Node;
import dev.podpool.events.NodeCounter;
import dev.podpool.events.NodeDeletionRequested;
import dev.podpool.events.NodeHeld;
import dev.podpool.events.NodeStatus;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.PoolMemory;
import dev.podpool.events.PriorityRevised;
import dev.podpool.events.ProviderDrained;
import dev.podpool.events.RawInput;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.events.StoredRequest;
import dev.podpool.events.Tick;
import dev.podpool.events.UsageSummed;
import java.util.List;
import org.apache.avro.Schema;

/** The records that stand alone on a topic or in a store. */
final class EventTypes {
    static final List<Schema> ALL = List.of(
            NodesRequested.getClassSchema(),
            RequestReleased.getClassSchema(),
            LeaseRenewed.getClassSchema(),
            PriorityRevised.getClassSchema(),
            StatusAsked.getClassSchema(),
            NodeHeld.getClassSchema(),
            CredentialAsked.getClassSchema(),
            NodeDeletionRequested.getClassSchema(),
            ConfigChanged.getClassSchema(),
            ConfigInForce.getClassSchema(),
            ConfigExamined.getClassSchema(),
            Node.getClassSchema(),
            NodeStatus.getClassSchema(),
            RequestStatus.getClassSchema(),
            Capacity.getClassSchema(),
            KubeletSettingsWanted.getClassSchema(),
            Reply.getClassSchema(),
            InputRejected.getClassSchema(),
            StoredRequest.getClassSchema(),
            PoolMemory.getClassSchema(),
            LastTick.getClassSchema(),
            RawInput.getClassSchema(),
            NodeCounter.getClassSchema(),
            Tick.getClassSchema(),
            ProviderDrained.getClassSchema(),
            LineAsked.getClassSchema(),
            MetadataAdded.getClassSchema(),
            ConfigActivated.getClassSchema(),
            UsageSummed.getClassSchema());

    private EventTypes() {}
}
