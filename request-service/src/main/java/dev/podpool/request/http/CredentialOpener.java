package dev.podpool.request.http;

import dev.podpool.api.CredentialInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.ApiViews;
import dev.podpool.door.Doors;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.SealedCredential;
import dev.podpool.request.access.Caller;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.limits.TenantRate;
import dev.podpool.request.limits.TurnKind;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Opens nodes' credentials for those who may enter the nodes. */
@Singleton
final class CredentialOpener {
    private final SealingKey key;
    private final TenantLimits limits;
    private final AllocatorLink link;

    CredentialOpener(SealingKey key, TenantLimits limits, AllocatorLink link) {
        this.key = key;
        this.limits = limits;
        this.link = link;
    }

    String publicKey() {
        return key.publicKey();
    }

    /** The request as this caller sees it. A token that ran out during a long poll gets no credential. */
    CompletableFuture<RequestInfo> show(Caller caller, RequestStatus status) {
        long sealed = status.getNodes().stream()
                .filter(node -> node.getCredential() != null)
                .count();
        if (sealed == 0 || !caller.mayEnter(status) || !caller.isValid()) {
            return CompletableFuture.completedFuture(ApiViews.request(status));
        }
        limits.chargeAfterwards(caller, TenantRate.CALLS, (double) sealed);
        return limits.inTurn(
                caller,
                TurnKind.UNSEALING,
                () -> CompletableFuture.supplyAsync(
                        () -> ApiViews.request(status, node -> open(status.getId(), node)), link.workers()),
                link.workers());
    }

    /** Null if the node has none, or if it is sealed to the key of a producer that asked over Kafka. */
    @Nullable
    CredentialInfo open(String requestId, GrantedNode node) {
        SealedCredential sealed = node.getCredential();
        if (sealed == null) {
            return null;
        }
        try {
            Credential open = Doors.unseal(key, requestId, sealed);
            return new CredentialInfo(
                    open.server(),
                    open.certificateAuthority(),
                    open.skipTls(),
                    open.token(),
                    sealed.getExpiresAt(),
                    open.tlsServerName(),
                    open.proxyUrlWithoutPassword());
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
