package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_ANONYMOUS;

import dev.podpool.api.nodepool.Column;
import dev.podpool.api.nodepool.NodepoolColumns;
import dev.podpool.client.Configs;
import dev.podpool.door.AllocatorLink;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.Listings;
import io.micronaut.http.HttpHeaders;
import io.micronaut.http.HttpRequest;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.MediaType;
import io.micronaut.http.MutableHttpResponse;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.Produces;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.micronaut.security.authentication.AuthorizationException;
import io.swagger.v3.oas.annotations.Hidden;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Nodepool's listing pages. They need a token, like the rest, unless the config makes them public. */
@Controller
@Secured(IS_ANONYMOUS)
@Produces(MediaType.ALL)
@Hidden
final class NodepoolController {
    private final AllocatorCalls allocator;
    private final AllocatorLink link;

    NodepoolController(AllocatorCalls allocator, AllocatorLink link) {
        this.allocator = allocator;
        this.link = link;
    }

    @Get("/node-list")
    CompletableFuture<HttpResponse<?>> nodes(
            HttpRequest<?> call, @QueryValue(value = "node_id", defaultValue = "") String id) {
        return page(call, NodepoolColumns.NODE, listings -> listings.nodes().stream()
                .filter(node -> id.isEmpty() || node.id().equals(listings.view().nodeId(id)))
                .toList());
    }

    @Get("/request-list")
    CompletableFuture<HttpResponse<?>> requests(HttpRequest<?> call) {
        return page(call, NodepoolColumns.REQUEST, listings -> NodepoolColumns.listed(listings.requests()));
    }

    @Get("/label-list")
    CompletableFuture<HttpResponse<?>> labels(HttpRequest<?> call) {
        return page(call, NodepoolColumns.LABEL, listings -> listings.view().config().stream()
                .flatMap(inForce -> Configs.labels(inForce.getConfig()).stream())
                .toList());
    }

    private <T> CompletableFuture<HttpResponse<?>> page(
            HttpRequest<?> call, List<Column<T>> columns, Function<Listings, List<T>> rows) {
        boolean open = link.view()
                .config()
                .filter(inForce -> inForce.getConfig().getPublicListings())
                .isPresent();
        Caller caller = open
                ? Caller.ADMIN
                : call.getUserPrincipal(Caller.class).orElseThrow(() -> new AuthorizationException(null));
        return allocator.listings(caller).thenApply(listings -> {
            MutableHttpResponse<?> response =
                    render(call, columns, rows.apply(listings)).header(HttpHeaders.VARY, HttpHeaders.ACCEPT);
            return open ? response.header(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN, "*") : response;
        });
    }

    /** JSON only for a client that prefers it. As in Nodepool, {@code fields} narrows the table and not the JSON. */
    private static <T> MutableHttpResponse<?> render(HttpRequest<?> call, List<Column<T>> columns, List<T> rows) {
        List<MediaType> accepted = MediaType.orderedOf(call.getHeaders().getAll(HttpHeaders.ACCEPT));
        if (!accepted.isEmpty() && accepted.get(0).getName().equals(MediaType.APPLICATION_JSON)) {
            return HttpResponse.ok(
                            rows.stream().map(row -> Column.json(columns, row)).toList())
                    .contentType(MediaType.APPLICATION_JSON_TYPE);
        }
        List<String> fields = call.getParameters()
                .getFirst("fields")
                .filter(names -> !names.isEmpty())
                .map(names -> List.of(names.split(",")))
                .orElse(List.of());
        List<Column<T>> shown = columns.stream()
                .filter(column -> fields.isEmpty() || fields.contains(column.key()))
                .toList();
        if (shown.isEmpty()) {
            throw ProblemException.invalid("fields must name some of "
                    + columns.stream().map(Column::key).toList());
        }
        return HttpResponse.ok(Column.table(shown, rows).toString()).contentType("text/plain;charset=utf-8");
    }
}
