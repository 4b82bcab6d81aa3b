package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;

import dev.podpool.api.CapacityInfo;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.Listings;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import java.util.concurrent.CompletableFuture;

@Controller("/v1")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "pools")
final class PoolController {
    private final AllocatorCalls allocator;

    PoolController(AllocatorCalls allocator) {
        this.allocator = allocator;
    }

    /** Lists providers, pools and configured tenants with their limits and use. */
    @Get("/pools")
    CompletableFuture<List<CapacityInfo>> listPools(Caller caller) {
        return allocator.listings(caller).thenApply(Listings::capacity);
    }
}
