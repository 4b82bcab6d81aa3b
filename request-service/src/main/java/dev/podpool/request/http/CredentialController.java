package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;

import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.request.access.Caller;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.concurrent.CompletableFuture;

@Controller("/v1/nodes")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "nodes")
final class CredentialController {
    private final CommandAccess access;

    CredentialController(CommandAccess access) {
        this.access = access;
    }

    /** Shows a node that is held, or was requested with credentials, with a token. One that runs out is replaced. */
    @Get("/{id}/credential")
    CompletableFuture<GrantedNodeInfo> credential(Caller caller, String id) {
        return access.credential(caller, id);
    }
}
