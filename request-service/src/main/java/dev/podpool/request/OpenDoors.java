package dev.podpool.request;

import dev.podpool.door.DoorService;
import dev.podpool.kubernetes.Finding;
import dev.podpool.runtime.ServiceGroup;
import java.util.List;
import java.util.function.Supplier;

/** All doors of this replica as one. */
public record OpenDoors(ServiceGroup group, Supplier<List<Finding>> findings) implements DoorService {
    @Override
    public List<Finding> conditions() {
        return findings.get();
    }

    @Override
    public boolean ready() {
        return group.ready();
    }

    @Override
    public boolean healthy() {
        return group.healthy();
    }

    @Override
    public void close() {
        group.close();
    }
}
