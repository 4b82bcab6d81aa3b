package dev.podpool.request.overview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.api.Overview;
import dev.podpool.api.RequestInfo;
import dev.podpool.door.View;
import dev.podpool.events.Blocker;
import dev.podpool.events.CheckOutcome;
import dev.podpool.events.ConfigExamined;
import dev.podpool.events.LineAsked;
import dev.podpool.events.PlaceInLine;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Scope;
import dev.podpool.kafka.Topic;
import dev.podpool.kubernetes.Finding;
import dev.podpool.request.access.Caller;
import dev.podpool.request.overview.OverviewScan.Answers;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverviewScanTest {
    private static final Caller BLUE = Caller.ofTenant("blue");

    private final View view = new View();
    private int arrivals;

    @Test
    void theQueueIsInTheAllocatorsOrderWithItsReasonsAndThenWhatLaunches() {
        publish("starts", "blue", it -> it.setState(RequestState.LAUNCHING).setReason("pulling"));
        List.of("blue-1", "blue-2").forEach(id -> publish(id, "blue", it -> {}));
        publish("red-1", "red", it -> {});
        var scan = scan(Caller.ADMIN, "", 10);
        assertThat(scan.question()).contains(new LineAsked("line", null, List.of(), 10));

        Overview overview = scan.overview(
                answers(new PlaceInLine("red-1", 1, "new"), new PlaceInLine("blue-1", 2, "new")), List.of());

        assertThat(rows(overview)).containsExactly("red-1 new", "blue-1 new", "blue-2 ", "starts pulling");
        assertThat(overview.placesInLine()).isEqualTo(Map.of("red-1", 1, "blue-1", 2));
    }

    @Test
    void withoutTheAllocatorNoOldReasonIsShown() {
        publish("job", "blue", it -> {});

        Overview overview = scan(BLUE, "", 10).overview(null, List.of());

        assertThat(overview.current()).isFalse();
        assertThat(rows(overview)).containsExactly("job ");
    }

    @Test
    void aFilterOverAHugeBacklogAsksAboutFewRequestsAndAboutEveryTenant() {
        IntStream.range(0, 100_000).forEach(i -> publish("blue-" + i, "blue", it -> {}));
        publish("red-0", "red", it -> {});
        publish("other", "red", it -> it.setLabels(List.of("debian")));

        var scan = scan(Caller.ADMIN, "fedora", 2);

        assertThat(scan.question().orElseThrow().getIds()).containsExactly("blue-0", "red-0", "blue-1");
        assertThat(scan.overview(answers(), List.of()).queue().total()).isEqualTo(100_001);
        assertThat(scan(Caller.ADMIN, "nothing", 2).question()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "shop/CART, 1",
        "repository=shop, 1",
        "branch=shop, 0",
        "'\u00a0job\u200b  waiting', 1",
        "job red, 0",
        "old, 0"
    })
    void aFilterNeedsEachWordAndIgnoresAnOldReason(String filter, int matches) {
        publish("job", "blue", it -> it.setMetadata(Map.of("repository", "Shop/cart", "branch", "main")));

        assertThat(scan(BLUE, filter, 10).overview(answers(), List.of()).queue().total())
                .isEqualTo(matches);
    }

    @Test
    void aTenantSeesNothingOfOthersNorOfTheInstallation() {
        publish("mine", "blue", it -> {});
        publish("secret-1", "red", it -> {});
        publish("secret-2", "red", it -> it.setState(RequestState.FAILED));
        view.on(
                Topic.FINDINGS,
                "config",
                new ConfigExamined(1L, Instant.EPOCH, List.of(new CheckOutcome("ok", "secret-3", "", ""))));
        List<Finding> doors = List.of(Finding.ok("secret-4", ""));

        assertThat(scan(BLUE, "", 10).question().orElseThrow().getTenant()).isEqualTo("blue");
        assertThat(scan(BLUE, "", 10).overview(answers(), doors).toString())
                .contains("mine")
                .doesNotContain("secret");
        assertThat(scan(Caller.ADMIN, "", 10).overview(answers(), doors).toString())
                .contains("secret-1", "secret-2", "secret-3", "secret-4");
    }

    @Test
    void aRowCarriesTheLinkToItsJobAndLittleOtherMetadata() {
        Map<String, String> metadata = new HashMap<>(Map.of("url", "https://ci.example/" + "u".repeat(900)));
        IntStream.range(0, 63).forEach(i -> metadata.put("key-" + i, "v".repeat(1_000)));
        publish("job", "blue", it -> it.setMetadata(metadata));

        assertThat(scan(BLUE, "key-62", 1)
                        .overview(answers(), List.of())
                        .queue()
                        .first()
                        .get(0)
                        .metadata())
                .containsOnlyKeys("url");
    }

    private OverviewScan scan(Caller caller, String filter, int limit) {
        return new OverviewScan(view, caller, new SearchWords(filter), limit);
    }

    private static Answers answers(PlaceInLine... line) {
        return new Answers(List.of(line), Optional.empty());
    }

    private static List<String> rows(Overview overview) {
        return overview.queue().first().stream()
                .map((RequestInfo row) -> row.id() + " " + row.reason())
                .toList();
    }

    private void publish(String id, String tenant, Consumer<RequestStatus.Builder> more) {
        Instant time = Instant.ofEpochMilli(arrivals++);
        var status = RequestStatus.newBuilder()
                .setId(id)
                .setRevision(1)
                .setState(RequestState.WAITING)
                .setReason("old")
                .setBlocker(new Blocker(Scope.POOL, "east/ci", "max-pods"))
                .setLabels(List.of("fedora"))
                .setTenant(tenant)
                .setPriority(200)
                .setRelativePriority(0)
                .setCreatedAt(time)
                .setUpdatedAt(time);
        more.accept(status);
        view.on(Topic.REQUEST_STATUS, id, status.build());
    }
}
