package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_ANONYMOUS;

import dev.podpool.api.Table;
import dev.podpool.api.nodepool.Column;
import dev.podpool.api.nodepool.NodepoolColumns;
import dev.podpool.client.Configs;
import dev.podpool.door.AllocatorLink;
import dev.podpool.request.access.Caller;
import dev.podpool.request.view.ListFilter;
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
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Nodepool's listing pages. They need a token, like the rest, unless the config makes them public. */
@Controller
@Secured(IS_ANONYMOUS)
@Produces(MediaType.ALL)
@Hidden
final class NodepoolController {
    /** Whose limits the callers without a token share. */
    private static final Caller ANYONE = Caller.ofTenant("(public listings)");

    private final AllocatorCalls allocator;
    private final AllocatorLink link;

    private final HeavyReads reads;

    NodepoolController(AllocatorCalls allocator, AllocatorLink link, HeavyReads reads) {
        this.reads = reads;
        this.allocator = allocator;
        this.link = link;
    }

    @Get("/node-list")
    CompletableFuture<HttpResponse<Flux<byte[]>>> nodes(
            HttpRequest<?> call, @QueryValue(value = "node_id", defaultValue = "") String id) {
        return page(
                call,
                NodepoolColumns.NODE,
                listings -> listings.nodes(ListFilter.NONE),
                node -> id.isEmpty() || node.id().equals(link.view().nodeId(id)));
    }

    @Get("/request-list")
    CompletableFuture<HttpResponse<Flux<byte[]>>> requests(HttpRequest<?> call) {
        return page(
                call,
                NodepoolColumns.REQUEST,
                listings -> listings.requests(ListFilter.NONE),
                NodepoolColumns::isListed);
    }

    @Get("/label-list")
    CompletableFuture<HttpResponse<Flux<byte[]>>> labels(HttpRequest<?> call) {
        return page(
                call,
                NodepoolColumns.LABEL,
                listings -> listings.view().config().stream()
                        .flatMap(inForce -> Configs.labels(inForce.getConfig()).stream())
                        .toList(),
                label -> true);
    }

    private <T> CompletableFuture<HttpResponse<Flux<byte[]>>> page(
            HttpRequest<?> call, List<Column<T>> columns, Function<Listings, List<T>> rows, Predicate<T> listed) {
        boolean open = link.view()
                .config()
                .filter(inForce -> inForce.getConfig().getPublicListings())
                .isPresent();
        Caller caller = open
                ? Caller.ADMIN
                : call.getUserPrincipal(Caller.class).orElseThrow(() -> new AuthorizationException(null));
        Caller payer = call.getUserPrincipal(Caller.class).orElse(ANYONE);
        return allocator
                .listings(caller)
                .thenCompose(listings -> reads.listing(payer, () -> {
                    var response = render(call, payer, columns, rows.apply(listings), listed)
                            .header(HttpHeaders.VARY, HttpHeaders.ACCEPT);
                    return open ? response.header(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN, "*") : response;
                }));
    }

    /** JSON only for a client that prefers it. As in Nodepool, {@code fields} narrows the table and not the JSON. */
    private <T> MutableHttpResponse<Flux<byte[]>> render(
            HttpRequest<?> call, Caller payer, List<Column<T>> columns, List<T> all, Predicate<T> listed) {
        Supplier<Stream<T>> rows = () -> all.stream().filter(listed);
        List<MediaType> accepted = MediaType.orderedOf(call.getHeaders().getAll(HttpHeaders.ACCEPT));
        if (!accepted.isEmpty() && accepted.get(0).getName().equals(MediaType.APPLICATION_JSON)) {
            return reads.jsonArray(payer, all.size(), rows.get().map(row -> Column.json(columns, row)));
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
        Stream<String> lines = Table.lines(shown.stream().map(Column::heading).toList(), () -> rows.get()
                .map(row -> Column.json(shown, row).values()));
        // As in Nodepool, the last line has no line break.
        var begun = new AtomicBoolean();
        return reads.text(payer, all.size(), lines.map(line -> begun.getAndSet(true) ? "\n" + line : line))
                .contentType("text/plain;charset=utf-8");
    }
}
