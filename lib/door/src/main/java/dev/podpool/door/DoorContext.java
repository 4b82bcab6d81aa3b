package dev.podpool.door;

import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.function.BooleanSupplier;

/**
 * What the request service gives a door.
 *
 * @param link the commands and the view, which all doors share
 * @param leading true in the replica whose allocator decides, once its view has caught up. A replica that is cut off
 *     from Kafka may go on saying so beside its successor, so a door's actions must be safe to repeat
 */
public record DoorContext(
        ServiceSettings settings, AllocatorLink link, DoorKey key, BooleanSupplier leading, MeterRegistry metrics) {}
