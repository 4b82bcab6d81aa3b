package dev.podpool.door;

import dev.podpool.kubernetes.Finding;
import dev.podpool.runtime.Service;
import java.util.List;

/** A door at work. */
public interface DoorService extends Service {
    /** How the door is doing, as far as this replica knows. It does not block, and is empty while the door is off. */
    List<Finding> conditions();
}
