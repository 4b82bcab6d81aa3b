package dev.podpool.launcher.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Driver;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.NodeState;
import dev.podpool.launcher.Nodes;
import dev.podpool.launcher.manifests.PartMarks;
import dev.podpool.launcher.rules.NodeStep.Action;
import dev.podpool.launcher.rules.Verdict.Health;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Takes nodes through lost answers, lagging watches, dying pods, restarts and cancellations, from a seed. */
class BadDayTest {
    private static final PartMarks UNMARKED = new PartMarks(null, "job", false, Map.of());

    @Test
    void aNodeNeverHasTwoPodsNorLosesALiveOneAndIsGoneOnlyWhenItIs() {
        for (int seed = 0; seed < 3000; seed++) {
            try {
                new Day(seed).live();
            } catch (AssertionError e) {
                throw new AssertionError("With seed " + seed, e);
            }
        }
    }

    private static final class Day {
        private final NodePlanner planner = new NodePlanner(Duration.ofMinutes(5));
        private final Random random;
        private final Map<Integer, NodePart> cluster = new HashMap<>();
        private final Queue<Runnable> watch = new ArrayDeque<>();
        private NodeKnowledge known = new NodeKnowledge();
        private Node node = Nodes.launching(Driver.OPENSHIFTPODS);
        private Instant now = Nodes.START;
        private int uids;

        Day(int seed) {
            random = new Random(seed);
        }

        void live() {
            known.ordered(node, false, now);
            int releaseAt = random.nextInt(150);
            for (int turn = 0; node.getState() != NodeState.DELETED; turn++) {
                assertThat(turn).as("turns until the node is gone").isLessThan(1000);
                now = now.plusMillis(random.nextInt(3000));
                if (turn == releaseAt) {
                    change(NodeState.DELETING, node.getAttempt());
                }
                happen();
                NodeStep step = planner.next(known, Nodes.WATCHED, now);
                assertThat(step.wakeAt()).isAfter(now);
                act(step);
                hear(step.phase());
                assertThat(cluster).hasSizeLessThan(2);
            }
        }

        private void happen() {
            NodePart pod = cluster.values().stream().findAny().orElse(null);
            int dice = random.nextInt(40);
            if (dice < 14 && !watch.isEmpty()) {
                watch.remove().run();
            } else if (dice == 14) {
                watch.clear();
                known = new NodeKnowledge();
                cluster.values().forEach(listed -> known.saw(listed, now));
                known.ordered(node, true, now);
            } else if (pod != null && dice == 15) {
                vanish(pod);
            } else if (pod != null && dice > 30 && !pod.verdict().ended()) {
                store(pod.attempt(), pod.uid(), dice > 33 ? Health.READY : Health.DEAD);
            }
        }

        private void act(NodeStep step) {
            if (step.action() == Action.NONE) {
                return;
            }
            boolean arrives = random.nextInt(5) > 0;
            boolean answered = arrives && random.nextInt(4) > 0;
            if (arrives && step.action() == Action.MAKE_POD) {
                assertThat(node.getState()).isEqualTo(NodeState.LAUNCHING);
                if (!cluster.containsKey(node.getAttempt())) {
                    store(node.getAttempt(), "uid" + ++uids, Health.STARTING);
                }
                if (answered) {
                    known.made(cluster.get(node.getAttempt()), now);
                }
            } else if (answered && step.action() == Action.READ) {
                known.read(known.moment(), List.copyOf(cluster.values()), now);
            }
            for (NodePart part : arrives ? step.parts() : List.<NodePart>of()) {
                assertThat(node.getState() == NodeState.DELETING || part.attempt() < node.getAttempt())
                        .isTrue();
                if (cluster.containsKey(part.attempt())
                        && cluster.get(part.attempt()).uid().equals(part.uid())) {
                    vanish(part);
                } else if (answered) {
                    known.sawGone(part);
                }
            }
            if (answered) {
                known.succeeded(step, now);
            } else {
                known.refused(
                        known.moment(), step.action(), CallRefusal.of(CallRefusal.Kind.BUSY, "no answer"), now, 1);
            }
        }

        /** Plays the allocator. */
        private void hear(NodePhase phase) {
            if (phase == NodePhase.READY) {
                change(NodeState.IN_USE, node.getAttempt());
            } else if (phase == NodePhase.FAILED || phase == NodePhase.DISRUPTED) {
                change(NodeState.LAUNCHING, node.getAttempt() + 1);
            } else if (phase == NodePhase.LOST) {
                assertThat(cluster.values()).allMatch(pod -> pod.verdict().ended());
                change(NodeState.DELETING, node.getAttempt());
            } else if (phase == NodePhase.GONE) {
                assertThat(cluster).isEmpty();
                change(NodeState.DELETED, node.getAttempt());
            }
        }

        private void change(NodeState state, int attempt) {
            node = Node.newBuilder(node)
                    .setState(state)
                    .setAttempt(attempt)
                    .setStateSince(now)
                    .build();
            known.ordered(node, false, now);
        }

        private void store(int attempt, String uid, Health health) {
            var verdict = new Verdict(health, health.name());
            var pod = new NodePart(
                    NodePart.Kind.POD, node.getId(), attempt, "ci", "pod", uid, null, verdict, null, UNMARKED, null);
            cluster.put(attempt, pod);
            watch.add(() -> known.saw(pod, now));
        }

        private void vanish(NodePart pod) {
            cluster.remove(pod.attempt());
            watch.add(() -> known.sawGone(pod));
        }
    }
}
