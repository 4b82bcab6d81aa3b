package dev.podpool.allocator;

import dev.podpool.events.Reply;
import java.util.List;
import org.apache.avro.specific.SpecificRecord;

/**
 * What one event led to. The records are values: no later event changes them.
 *
 * @param changed the records to store. A {@code RequestStatus} is there too if the requester should hear of the change.
 */
public record Decision(Reply reply, List<SpecificRecord> changed) {}
