package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;

import dev.podpool.api.CapacityInfo;
import dev.podpool.events.ProviderDrained;
import dev.podpool.request.access.Caller;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Delete;
import io.micronaut.http.annotation.Post;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.concurrent.CompletableFuture;

@Controller("/v1/providers/{id}/drain")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "pools")
final class ProviderController {
    private final AllocatorCalls allocator;

    ProviderController(AllocatorCalls allocator) {
        this.allocator = allocator;
    }

    /** Pauses a provider and deletes its warm nodes. Nodes in use finish. It lasts through restarts and new configs. */
    @Post
    CompletableFuture<CapacityInfo> drain(Caller caller, String id) {
        return change(caller, id, true);
    }

    /** Lets a drained provider serve again. */
    @Delete
    CompletableFuture<CapacityInfo> resume(Caller caller, String id) {
        return change(caller, id, false);
    }

    private CompletableFuture<CapacityInfo> change(Caller caller, String provider, boolean drained) {
        if (!caller.admin()) {
            throw new ProblemException(HttpStatus.FORBIDDEN, "only an admin may drain or resume a provider");
        }
        return allocator
                .send(caller, new ProviderDrained(provider, drained, caller.actor()))
                .thenCompose(reply -> allocator.listings(caller))
                .thenApply(listings -> listings.capacity().stream()
                        .filter(account -> account.scope().equals("provider")
                                && account.name().equals(provider))
                        .findFirst()
                        .orElseThrow(() -> ProblemException.unknown("provider", provider)));
    }
}
