package dev.podpool.request.usage;

import static dev.podpool.events.NodeState.DELETED;
import static dev.podpool.events.NodeState.HELD;
import static dev.podpool.events.NodeState.IN_USE;
import static dev.podpool.request.view.Samples.hour;
import static dev.podpool.request.view.Samples.node;
import static dev.podpool.request.view.Samples.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.podpool.api.UsageRow;
import dev.podpool.api.UsageTable;
import dev.podpool.door.View;
import dev.podpool.events.Failure;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Topic;
import dev.podpool.request.history.LogsInMemory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.specific.SpecificRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UsageBooksTest {
    private record Happening(Instant time, SpecificRecord record) {}

    private final List<Happening> future = new ArrayList<>();
    private final LogsInMemory logs = new LogsInMemory();
    private final View view = new View();
    private final UsageBooks books = new UsageBooks(logs, view);

    /** A job of tenant blue whose node is assigned and ready at {@code from}, and may be held after its release. */
    private void job(
            String id, Map<String, String> metadata, long waitMillis, Instant from, Instant released, Instant gone) {
        Node node = node(id, IN_USE)
                .setRequestId(id)
                .setCreatedAt(from)
                .setAssignedAt(from)
                .setStateSince(from)
                .setResources(Map.of("cores", 2.0, "ram", 512.0, "nvidia.com/gpu", 1.0))
                .build();
        var granted = GrantedNode.newBuilder()
                .setId(id)
                .setLabel("fedora")
                .setKind(NodeKind.POD)
                .setSite(node.getSite())
                .setNamespace("ci")
                .setShellType("sh")
                .setPythonPath("auto")
                .build();
        RequestStatus fulfilled = RequestStatus.newBuilder(status(id, 2, RequestState.FULFILLED))
                .setMetadata(metadata)
                .setNodes(List.of(granted))
                .setCreatedAt(from.minusMillis(waitMillis))
                .setFulfilledAt(from)
                .setUpdatedAt(from)
                .build();
        future.add(new Happening(from, node));
        future.add(new Happening(from, fulfilled));
        future.add(new Happening(from, fulfilled));
        future.add(new Happening(
                released,
                RequestStatus.newBuilder(fulfilled)
                        .setState(RequestState.RELEASED)
                        .setUpdatedAt(released)
                        .build()));
        happens(Node.newBuilder(node).setState(DELETED).setStateSince(gone));
    }

    private void happens(Node.Builder node) {
        future.add(new Happening(node.getStateSince(), node.build()));
    }

    private void passUntil(Instant now) {
        future.sort(Comparator.comparing(Happening::time));
        future.stream().filter(next -> !next.time().isAfter(now)).forEach(next -> {
            logs.append(Topic.HISTORY, "", next.time(), next.record());
            view.on(Topic.HISTORY, "", next.record());
        });
        future.removeIf(next -> !next.time().isAfter(now));
    }

    private void sumUpAt(Instant midnight) {
        Instant now = midnight.plusSeconds(600);
        passUntil(now);
        books.unsummedDays(midnight).forEach(part -> logs.append(Topic.USAGE, UsageBooks.keyOf(part), now, part));
    }

    private List<UsageRow> report(Instant since, Instant until, String... by) {
        passUntil(hour(200));
        return books.report(UsageQuery.of(since, until, List.of(by), null, hour(200)));
    }

    @Test
    void onlyThePartOfALifeInThePeriodCounts() {
        happens(node("1", HELD).setTenant("red").setAssignedAt(hour(18)));
        happens(node("2", IN_USE).setTenant(null).setAssignedAt(null));
        happens(node("3", DELETED).setStateSince(hour(9)));
        happens(node("4", DELETED).setStateSince(hour(11)));
        happens(node("5", DELETED).setAssignedAt(hour(17)).setStateSince(hour(30)));
        happens(node("6", DELETED).setAssignedAt(hour(21)).setStateSince(hour(30)));

        assertThat(report(hour(10), hour(20), "tenant"))
                .extracting(UsageRow::tenant, UsageRow::nodes, UsageRow::nodeHours, UsageRow::coreHours)
                .containsExactly(tuple("blue", 2L, 4.0, 8.0), tuple("red", 1L, 2.0, 4.0));
    }

    @Test
    void aNodeThatGoesWhileTheHistoryIsReadCountsOnce() {
        view.on(Topic.NODES, "1", node("1", IN_USE).build());
        logs.append(
                Topic.HISTORY,
                "1",
                hour(3),
                node("1", DELETED).setStateSince(hour(3)).build());

        assertThat(report(hour(0), hour(10), "tenant"))
                .extracting(UsageRow::nodes, UsageRow::nodeHours)
                .containsExactly(tuple(1L, 3.0));
    }

    @Test
    void aReportHasHoursIdleTimeWaitsAndFailures() {
        IntStream.rangeClosed(1, 20).forEach(i -> job("job-" + i, Map.of(), i * 1000L, hour(1), hour(2), hour(2)));
        happens(node("warm", DELETED)
                .setAssignedAt(hour(3))
                .setStateSince(hour(4))
                .setResources(Map.of()));
        happens(node("spare", DELETED)
                .setRequestId(null)
                .setTenant(null)
                .setAssignedAt(null)
                .setStateSince(hour(5)));
        future.add(new Happening(
                hour(1),
                RequestStatus.newBuilder(status("bad", 1, RequestState.FAILED))
                        .setFailure(Failure.MAX_WAIT)
                        .setUpdatedAt(hour(1))
                        .build()));

        assertThat(report(hour(0), hour(10)))
                .containsExactly(new UsageRow(
                        null,
                        null,
                        null,
                        null,
                        Map.of(),
                        21,
                        21,
                        40,
                        10,
                        20,
                        8,
                        20,
                        10.0,
                        19.0,
                        1 / 21.0,
                        Map.of("max-wait", 1L)));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void theDailySumsSayWhatTheHistorySaid(long seed) {
        var random = new Random(seed);
        Map<String, Double> hours = new HashMap<>();
        for (int i = 0; i < 60; i++) {
            int from = random.nextInt(40);
            int released = from + 1 + random.nextInt(10);
            int gone = released + (random.nextInt(4) == 0 ? random.nextInt(60) : 0);
            String repository = List.of("", "app", "lib").get(random.nextInt(3));
            job(
                    "job-" + i,
                    repository.isEmpty() ? Map.of() : Map.of("repository", repository),
                    100,
                    hour(from),
                    hour(released),
                    hour(gone));
            hours.merge(repository, (double) (gone - from), Double::sum);
        }
        IntStream.rangeClosed(1, 5)
                .filter(day -> day == 5 || random.nextInt(4) > 0)
                .forEach(day -> sumUpAt(hour(24 * day)));
        assertThat(books.unsummedDays(hour(120))).isEmpty();
        List<UsageRow> exact = report(hour(0).minusMillis(1), hour(120), "repository");
        logs.expire(Topic.HISTORY);

        List<UsageRow> summed = report(hour(0), hour(120), "repository");
        assertThat(summed).isEqualTo(exact).hasSize(3).allSatisfy(row -> assertThat(row.nodeHours())
                .isEqualTo(hours.get(row.metadata().get("repository"))));
        assertThat(summed.stream().mapToLong(UsageRow::nodes).sum()).isEqualTo(60);
        assertThat(summed.stream().mapToLong(UsageRow::fulfilled).sum()).isEqualTo(60);
    }

    @Test
    void aPeriodMayBeginAndEndInTheMiddleOfSummedDays() {
        job("held", Map.of("repository", "app"), 0, hour(1), hour(2), hour(100));
        IntStream.rangeClosed(1, 5).forEach(day -> sumUpAt(hour(24 * day)));

        assertThat(report(hour(30), hour(80), "repository"))
                .extracting(UsageRow::metadata, UsageRow::nodes, UsageRow::nodeHours)
                .containsExactly(tuple(Map.of("repository", "app"), 1L, 50.0));
    }

    @Test
    void valuesPastTheLimitAreSummedTogether() {
        IntStream.range(0, UsageTally.ROWS_PER_KEY + 7)
                .forEach(i -> job("job-" + i, Map.of("run", "run-" + i), 0, hour(1), hour(2), hour(2)));

        assertThat(report(hour(0), hour(10), "run"))
                .hasSize(UsageTally.ROWS_PER_KEY + 1)
                .first()
                .extracting(UsageRow::metadata, UsageRow::nodeHours)
                .containsExactly(Map.of("run", "(other)"), 7.0);
    }

    @Test
    void aValueStaysTextInASpreadsheet() {
        job("job", Map.of("repository", "=cmd(\"a,b\");@x\n\u202e"), 1500, hour(1), hour(2), hour(2));

        assertThat(UsageTable.of(report(hour(0), hour(10), "repository"), List.of("repository"), false)
                        .toCsv()
                        .lines())
                .containsExactly(
                        "repository,Nodes,Node-hours,Core-hours,GiB-hours,GPU-hours,Idle hours,Median wait (s),p95 wait (s),Failed",
                        "\"'=cmd(\"\"a,b\"\");'@x \",1,1.000,2.000,0.500,1.000,0.000,1.500,1.500,0");
    }

    @Test
    void aTimeBeforeTheHistoryMeansTheNearestMidnight() {
        assertThat(UsageQuery.of(hour(23), hour(49), List.of(), null, hour(24 * 100)))
                .extracting(UsageQuery::since, UsageQuery::until)
                .containsExactly(hour(24), hour(48));
        assertThatThrownBy(() -> UsageQuery.of(null, null, List.of("a", "b"), null, hour(0)))
                .hasMessageContaining("at most one metadata key");
    }
}
