package dev.podpool.door;

import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.SealedCredential;
import dev.podpool.kubernetes.Finding;
import dev.podpool.runtime.ServiceGroup;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The doors on the class path, and what the rest of podpool asks of them. */
public final class Doors {
    private static final List<Door> INSTALLED = ServiceLoader.load(Door.class, Door.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();

    private Doors() {}

    public static List<Door> installed() {
        return INSTALLED;
    }

    /** Starts every door as a member of the group, and returns what gives their conditions. */
    public static Supplier<List<Finding>> open(
            ServiceGroup group,
            ServiceSettings settings,
            AllocatorLink link,
            SealingKey key,
            BooleanSupplier allocatorActive,
            MeterRegistry metrics) {
        BooleanSupplier leading = () -> link.ready() && allocatorActive.getAsBoolean();
        List<CompletableFuture<DoorService>> opening = new ArrayList<>();
        for (Door door : INSTALLED) {
            var context = new DoorContext(settings, link, new DoorKey(key, door.name()), leading, metrics);
            opening.add(group.start(() -> door.open(context)));
        }
        return () -> opening.stream()
                .filter(CompletableFuture::isDone)
                .flatMap(door -> door.join().conditions().stream())
                .toList();
    }

    /** The door to which ids like this one are reserved. */
    public static Optional<Door> of(@Nullable String requestId) {
        return INSTALLED.stream()
                .filter(door -> requestId != null && requestId.startsWith(door.name() + ":"))
                .findFirst();
    }

    /** What a door's CI system calls a request, or null if no door asked. */
    public static @Nullable String requestAlias(@Nullable String requestId) {
        return requestId != null && of(requestId).isPresent() ? requestId.split(":", 3)[1] : null;
    }

    /** What a door's CI system calls a node of this request, or null if no door asked. */
    public static @Nullable String nodeAlias(String nodeId, @Nullable String requestId) {
        return of(requestId).map(door -> door.nodeAlias(nodeId)).orElse(null);
    }

    /** Opens a credential with the key of whoever asked: a door's, or else the installation's. */
    public static Credential unseal(SealingKey installation, String requestId, SealedCredential sealed) {
        return of(requestId)
                .map(door -> new DoorKey(installation, door.name()).open(sealed))
                .orElseGet(() -> installation.open(sealed));
    }
}
