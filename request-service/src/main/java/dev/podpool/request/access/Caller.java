package dev.podpool.request.access;

import dev.podpool.door.Doors;
import dev.podpool.events.Actor;
import dev.podpool.events.Node;
import dev.podpool.events.RequestStatus;
import io.micronaut.security.authentication.Authentication;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The owner of a token: an admin, or a member of one tenant.
 *
 * @param tenant null for an admin
 * @param subject set for a member with a JWT, who shares its nodes with no other member
 * @param tokenInForce turns false when the token expires or is removed, which ends the caller's streams
 */
public record Caller(
        String name, @Nullable String tenant, @Nullable String subject, BooleanSupplier tokenInForce)
        implements Authentication {
    public static final Caller ADMIN = new Caller("admin", null, null, () -> true);

    public static Caller ofTenant(String tenant) {
        return new Caller(tenant, tenant, null, () -> true);
    }

    public boolean admin() {
        return tenant == null;
    }

    public boolean isValid() {
        return tokenInForce.getAsBoolean();
    }

    public Actor actor() {
        return new Actor(name, admin(), subject);
    }

    /** Whether the caller may see and change what this tenant has. What no tenant has is for admins. */
    public boolean owns(@Nullable String owner) {
        return tenant == null || tenant.equals(owner);
    }

    /** Whether the caller may have the credentials of this request's nodes, and so the job's secrets. */
    public boolean mayEnter(RequestStatus request) {
        // Requests of 0.1.0 name no sender, but their requestor is the JWT's subject unless it chose another.
        Actor asker = Objects.requireNonNullElseGet(
                request.getAskedBy(), () -> new Actor("", false, subject == null ? null : request.getRequestor()));
        return mayEnter(request.getTenant(), request.getId(), asker);
    }

    /** The same for a node, which may be held after its request has ended. */
    public boolean mayEnter(Node node) {
        return mayEnter(node.getTenant(), node.getRequestId(), node.getAskedBy());
    }

    private boolean mayEnter(@Nullable String owner, @Nullable String requestId, @Nullable Actor asker) {
        return admin()
                || (owns(owner)
                        && Doors.of(requestId).isEmpty()
                        && Objects.equals(subject, asker == null ? null : asker.getSubject()));
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public Map<String, Object> getAttributes() {
        return Map.of();
    }
}
