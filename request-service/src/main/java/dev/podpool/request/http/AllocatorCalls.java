package dev.podpool.request.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.podpool.client.Commands;
import dev.podpool.client.RequestStates;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.View;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Outcome;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.request.access.Caller;
import dev.podpool.request.limits.CallSlot;
import dev.podpool.request.limits.CommandCost;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.limits.TurnKind;
import dev.podpool.request.view.Listings;
import io.micronaut.http.HttpStatus;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;

/** Asks the allocator on a caller's behalf and within its limits, and fails with the answer to give. */
@Singleton
final class AllocatorCalls {
    private final AllocatorLink link;
    private final TenantLimits limits;

    AllocatorCalls(AllocatorLink link, TenantLimits limits) {
        this.link = link;
        this.limits = limits;
    }

    CompletableFuture<View> view() {
        return link.current().exceptionally(failure -> {
            throw ProblemException.unavailable(null);
        });
    }

    CompletableFuture<Listings> listings(Caller caller) {
        return view().thenApply(view -> new Listings(view, caller));
    }

    /** The request with this id or alias, if there is one and the caller owns it. */
    CompletableFuture<Optional<RequestStatus>> find(Caller caller, String id) {
        return view().thenCompose(view -> view.request(view.requestId(id))
                        .map(status -> completedFuture(Optional.of(status)))
                        .orElseGet(() -> ask(caller, new StatusAsked(id))
                                .thenApply(reply -> Optional.ofNullable(reply.getStatus()))))
                .thenApply(found -> found.filter(status -> caller.owns(status.getTenant())));
    }

    CompletableFuture<RequestStatus> request(Caller caller, String id) {
        return find(caller, id).thenApply(found -> found.orElseThrow(() -> ProblemException.unknown("request", id)));
    }

    /** Sends a command about a request that the caller owns. The function makes it from the request's own id. */
    CompletableFuture<Reply> sendAbout(Caller caller, String id, Function<String, SpecificRecord> commandFor) {
        CompletableFuture<Reply> answer = caller.admin()
                ? ask(caller, commandFor.apply(link.view().requestId(id)))
                : request(caller, id).thenCompose(status -> {
                    SpecificRecord command = commandFor.apply(status.getId());
                    boolean pointless = RequestStates.isFinished(status.getState())
                            && (command instanceof RequestReleased || command instanceof StatusAsked);
                    return pointless
                            ? completedFuture(Reply.newBuilder()
                                    .setOutcome(Outcome.DONE)
                                    .setStatus(status)
                                    .build())
                            : ask(caller, command);
                });
        return answer.thenApply(reply -> {
            if (reply.getOutcome() == Outcome.UNKNOWN) {
                throw ProblemException.unknown("request", id);
            }
            return done(reply);
        });
    }

    /** Sends a command that the caller is known to be allowed. */
    CompletableFuture<Reply> send(Caller caller, SpecificRecord command) {
        return ask(caller, command).thenApply(AllocatorCalls::done);
    }

    static RequestStatus status(Reply reply) {
        return requireNonNull(reply.getStatus());
    }

    private CompletableFuture<Reply> ask(Caller caller, SpecificRecord command) {
        Optional<RequestStatus> subject = link.view().request(Commands.keyOf(command));
        return limits.occupying(caller, CallSlot.COMMAND, () -> {
            CommandCost.take(limits, caller, command, subject);
            TurnKind turn = CommandCost.isQuestion(command) ? TurnKind.QUESTION : TurnKind.COMMAND;
            return limits.inTurn(caller, turn, () -> transmit(command), link.workers())
                    .thenApply(reply -> {
                        if (subject.isEmpty()) {
                            CommandCost.chargeForReply(limits, caller, command, reply);
                        }
                        return reply;
                    });
        });
    }

    private CompletableFuture<Reply> transmit(SpecificRecord command) {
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
}
