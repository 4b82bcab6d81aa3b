package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;

import dev.podpool.api.UsageRow;
import dev.podpool.api.UsageTable;
import dev.podpool.request.access.Caller;
import dev.podpool.request.history.LogReader;
import dev.podpool.request.usage.UsageBooks;
import dev.podpool.request.usage.UsageQuery;
import io.micronaut.http.HttpResponse;
import io.micronaut.http.HttpStatus;
import io.micronaut.http.MediaType;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Get;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.swagger.v3.oas.annotations.media.ArraySchema;
import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

@Controller("/v1/usage")
@Secured(IS_AUTHENTICATED)
@MayRefuse
@Tag(name = "history")
final class UsageController {
    /** A report's rows are held until they are sent, while a listing's are made on the way. */
    private static final int REPORT_ROW_WEIGHT = 10;

    private final AllocatorCalls allocator;
    private final LogReader.Source logs;
    private final HeavyReads reads;

    UsageController(AllocatorCalls allocator, LogReader.Source logs, HeavyReads reads) {
        this.allocator = allocator;
        this.logs = logs;
        this.reads = reads;
    }

    /**
     * Sums up use, waits and failures, nodes that still exist included.
     *
     * @param since Default: midnight in UTC 30 days ago. At most 400 days ago; past 35, the nearest midnight counts.
     * @param until Default: now.
     * @param by Some of tenant, label, pool and one metadata key, with commas. Default: tenant. Empty gives one total.
     * @param step hour or day, for a row for each. Default: one row for the whole period.
     * @param tenant Only this tenant's use.
     * @param label Only this label's use.
     * @param format json, the default, or csv.
     */
    @Get(produces = {MediaType.APPLICATION_JSON, MediaType.TEXT_CSV})
    @ApiResponse(
            responseCode = "200",
            description = "The rows, in the order of their columns.",
            content =
                    @Content(
                            mediaType = MediaType.APPLICATION_JSON,
                            array = @ArraySchema(schema = @Schema(implementation = UsageRow.class))))
    CompletableFuture<HttpResponse<Flux<byte[]>>> usage(
            Caller caller,
            @QueryValue @Nullable String since,
            @QueryValue @Nullable String until,
            @QueryValue @Nullable String by,
            @QueryValue @Nullable String step,
            @QueryValue @Nullable String tenant,
            @QueryValue @Nullable String label,
            @QueryValue @Nullable String format) {
        if (format != null && !format.matches("json|csv")) {
            throw ProblemException.invalid("format must be json or csv");
        }
        if (tenant != null && !caller.owns(tenant)) {
            throw new ProblemException(HttpStatus.FORBIDDEN, "this token may ask only for tenant " + caller.tenant());
        }
        Instant start = HistoryController.time("since", since);
        Instant end = HistoryController.time("until", until);
        List<String> columns = by == null
                ? List.of("tenant")
                : Stream.of(by.split(","))
                        .map(String::strip)
                        .filter(name -> !name.isEmpty())
                        .toList();
        return allocator
                .view()
                .thenCompose(view -> reads.report(caller, () -> {
                    UsageQuery query = UsageQuery.of(
                                    start, end, columns, step, Instant.ofEpochMilli(System.currentTimeMillis()))
                            .only(caller.admin() ? tenant : caller.tenant(), label);
                    List<UsageRow> rows = new UsageBooks(logs, view).report(query);
                    int weight = REPORT_ROW_WEIGHT * rows.size();
                    return "csv".equals(format)
                            ? reads.text(
                                            caller,
                                            weight,
                                            Stream.of(UsageTable.of(rows, columns, step != null)
                                                    .toCsv()))
                                    .contentType("text/csv;charset=utf-8")
                            : reads.jsonArray(caller, weight, rows.stream());
                }));
    }
}
