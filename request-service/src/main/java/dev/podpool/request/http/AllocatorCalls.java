package dev.podpool.request.http;

import static java.util.Objects.requireNonNull;

import dev.podpool.api.CredentialInfo;
import dev.podpool.client.Commands;
import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.Doors;
import dev.podpool.door.View;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.SealedCredential;
import dev.podpool.events.StatusAsked;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.Listings;
import io.micronaut.http.HttpStatus;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** What the controllers share: it asks the allocator on a caller's behalf, and fails with the answer to give. */
@Singleton
final class AllocatorCalls {
    private final AllocatorLink link;
    private final SealingKey key;

    AllocatorCalls(AllocatorLink link, SealingKey key) {
        this.link = link;
        this.key = key;
    }

    CompletableFuture<View> view() {
        return link.current().exceptionally(failure -> {
            throw ProblemException.unavailable(null);
        });
    }

    CompletableFuture<Listings> listings(Caller caller) {
        return view().thenApply(view -> new Listings(view, caller));
    }

    /** The request, if there is one and the caller owns it. */
    CompletableFuture<Optional<RequestStatus>> find(Caller caller, String id) {
        return view().thenCompose(view -> view.request(id)
                        .map(status -> CompletableFuture.completedFuture(Optional.of(status)))
                        .orElseGet(() ->
                                ask(new StatusAsked(id)).thenApply(reply -> Optional.ofNullable(reply.getStatus()))))
                .thenApply(found -> found.filter(status -> caller.owns(status.getTenant())));
    }

    CompletableFuture<RequestStatus> request(Caller caller, String id) {
        return find(caller, id).thenApply(found -> found.orElseThrow(() -> ProblemException.unknown("request", id)));
    }

    /** Sends a command about a request that the caller owns. */
    CompletableFuture<Reply> sendAbout(Caller caller, SpecificRecord command) {
        String id = Commands.keyOf(command);
        CompletableFuture<?> allowed = caller.admin() ? CompletableFuture.completedFuture(id) : request(caller, id);
        return allowed.thenCompose(unused -> ask(command)).thenApply(reply -> {
            if (reply.getOutcome() == Outcome.UNKNOWN) {
                throw ProblemException.unknown("request", id);
            }
            return done(reply);
        });
    }

    /** Sends a command that the caller is known to be allowed. */
    CompletableFuture<Reply> send(SpecificRecord command) {
        return ask(command).thenApply(AllocatorCalls::done);
    }

    static RequestStatus status(Reply reply) {
        return requireNonNull(reply.getStatus());
    }

    private CompletableFuture<Reply> ask(SpecificRecord command) {
        return link.send(command).exceptionally(failure -> {
            throw ProblemException.unavailable(command instanceof NodesRequested request ? request.getId() : null);
        });
    }

    static Reply done(Reply reply) {
        return switch (reply.getOutcome()) {
            case DONE -> reply;
            case UNKNOWN -> throw new ProblemException(HttpStatus.NOT_FOUND, reply.getMessage());
            case CONFLICT -> throw new ProblemException(HttpStatus.CONFLICT, reply.getMessage());
            case INVALID -> throw ProblemException.invalid(reply.getMessage());
            case BUSY -> throw new ProblemException(HttpStatus.TOO_MANY_REQUESTS, reply.getMessage());
        };
    }

    String publicKey() {
        return key.publicKey();
    }

    /** Null if the node has none, or if it is sealed to the key of a producer that asked over Kafka. */
    @Nullable
    CredentialInfo credential(String requestId, GrantedNode node) {
        SealedCredential sealed = node.getCredential();
        if (sealed == null) {
            return null;
        }
        try {
            Credential open = Doors.unseal(key, requestId, sealed);
            return new CredentialInfo(
                    open.server(), open.certificateAuthority(), open.skipTls(), open.token(), sealed.getExpiresAt());
        } catch (IllegalArgumentException e) {
            return null;
        }
    }
}
