package dev.podpool.zuul;

import java.util.List;
import org.apache.avro.specific.SpecificRecord;

/** One command to the allocator, or one transaction in ZooKeeper. */
sealed interface BridgeStep {
    record Send(SpecificRecord command) implements BridgeStep {}

    /** Takes the request's lock and writes it. */
    record Claim(ZuulRequest request) implements BridgeStep {}

    /** Makes the records, writes the request, and leaves it unlocked. */
    record Answer(ZuulRequest request, List<NodeRecord> records) implements BridgeStep {}

    /** Removes what the bridge may of a request's lock. */
    record Unlock() implements BridgeStep {}

    /** Removes records, unless one has changed or been locked since it was read. */
    record Remove(List<NodeRecord> records) implements BridgeStep {}
}
