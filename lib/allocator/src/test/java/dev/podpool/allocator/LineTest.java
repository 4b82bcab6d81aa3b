package dev.podpool.allocator;

import static dev.podpool.allocator.SampleConfigs.config;
import static dev.podpool.allocator.SampleConfigs.cores;
import static dev.podpool.allocator.SampleConfigs.pods;
import static dev.podpool.allocator.SampleConfigs.pool;
import static dev.podpool.allocator.SampleConfigs.poolOf;
import static dev.podpool.allocator.SampleConfigs.template;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.LineAsked;
import dev.podpool.events.Outcome;
import dev.podpool.events.PlaceInLine;
import dev.podpool.events.Reply;
import dev.podpool.events.StatusAsked;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineTest {
    @Test
    void theFrontOfTheLineFollowsFairShare() {
        var rig = new Rig(pool("ci", pods(2), "a"));
        IntStream.range(0, 6).forEach(i -> rig.requestAs("busy", "busy-" + i, "a"));
        IntStream.range(0, 2).forEach(i -> rig.requestAs("new", "new-" + i, "a"));

        assertThat(places(rig, null, 4)).containsExactly("1 new-0", "2 new-1", "3 busy-2", "4 busy-3");
        assertThat(places(rig, "busy", 2)).containsExactly("3 busy-2", "4 busy-3");
        assertThat(places(rig, "busy", 9, "busy-5", "busy-0", "new-0", "unknown", "busy-2"))
                .containsExactly("3 busy-2", "6 busy-5");
    }

    @Test
    void aReasonNamesTheLimitThatBlocksNow() {
        var rig = new Rig(poolOf("ci", Map.of("pods", 1.0, "cores", 4.0), template("a", cores(2))));
        IntStream.range(0, 3).forEach(i -> rig.request("job-" + i, "a"));
        rig.configure(config(poolOf("ci", Map.of("pods", 50.0, "cores", 4.0), template("a", cores(2)))));

        assertThat(line(rig, null, 9))
                .containsExactly(
                        new PlaceInLine("job-2", 1, "waiting for max-cores of pool k8s/ci: 4 of 4 in use, 2 needed"));
    }

    @Test
    void aTenantBehindTheCountedPlacesStillSeesItsRequestsInOrder() {
        var rig = new Rig(pool("ci", pods(1), "a"));
        IntStream.range(0, 10_010).forEach(i -> rig.request("urgent-" + i, it -> it.setPriority(1), "a"));
        IntStream.range(0, 3).forEach(i -> rig.requestAs("blue", "late-" + i, "a"));

        assertThat(places(rig, "blue", 2)).containsExactly("10000 late-0", "10000 late-1");
        assertThat(places(rig, null, 2, "late-2", "urgent-7")).containsExactly("7 urgent-7", "10000 late-2");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void everyRowAgreesWithTheExplanationOfItsRequest(long seed) {
        var random = new Random(seed);
        var rig = new Rig(pool("east", pods(3), "a", "b"), pool("west", pods(2), "b", "c"));
        for (int i = 0; i < 60; i++) {
            rig.request(
                    "job-" + i,
                    it -> it.setTenant("t" + random.nextInt(4)).setPriority(200 + random.nextInt(2)),
                    List.of("a", "b", "c").get(random.nextInt(3)));
        }

        assertThat(line(rig, null, 100)).hasSize(55).allSatisfy(row -> {
            Reply explained = rig.send(new StatusAsked(row.getId()));
            assertThat(row.getPlace()).isEqualTo(explained.getPlaceInLine());
            assertThat(row.getReason()).isEqualTo(explained.getStatus().getReason());
        });
        assertThat(line(rig, null, 7)).isEqualTo(line(rig, null, 100).subList(0, 7));
    }

    @Test
    void thereIsNoLineBeforeTheFirstConfigAndNoAnswerOfAnyLength() {
        var rig = new Rig();
        rig.request("early", "a");

        assertThat(line(rig, null, 9)).isEmpty();
        assertThat(rig.send(LineAsked.newBuilder().setLimit(1_001).build()).getOutcome())
                .isEqualTo(Outcome.INVALID);
    }

    private static List<String> places(Rig rig, @Nullable String tenant, int limit, String... ids) {
        return line(rig, tenant, limit, ids).stream()
                .map(row -> row.getPlace() + " " + row.getId())
                .toList();
    }

    private static List<PlaceInLine> line(Rig rig, @Nullable String tenant, int limit, String... ids) {
        return rig.send(new LineAsked("line", tenant, List.of(ids), limit)).getLine();
    }
}
