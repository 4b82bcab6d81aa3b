package dev.podpool.zuul;

import static dev.podpool.zuul.Examples.NOW;
import static dev.podpool.zuul.Examples.OURS;
import static dev.podpool.zuul.Examples.beside;
import static dev.podpool.zuul.Examples.pool;
import static dev.podpool.zuul.Examples.request;
import static dev.podpool.zuul.LauncherRoster.Turn.ASK;
import static dev.podpool.zuul.LauncherRoster.Turn.DECLINE;
import static dev.podpool.zuul.LauncherRoster.Turn.HOLD_BACK;
import static dev.podpool.zuul.LauncherRoster.Turn.LEAVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LauncherRosterTest {
    private static final PoolRegistration VM = pool("vm", 100, "ubuntu");

    private final OtherLaunchers neighbours = new OtherLaunchers();

    @Test
    void anotherLaunchersLabelIsItsOwnUntilItDeclines() {
        assertThat(beside(VM).turnFor(request("'node_types': ['ubuntu']"))).isEqualTo(LEAVE);
        assertThat(beside(VM).turnFor(request("'node_types': ['ubuntu'], 'declined_by': ['vm-id']")))
                .isEqualTo(ASK);
        assertThat(beside(VM).turnFor(request("'node_types': ['ubuntu'], 'declined_by': ['vm-id', 'podpool']")))
                .isEqualTo(DECLINE);
    }

    @Test
    void aSharedLabelGoesToTheBetterPriorityUnlessThatPoolIsPaused() {
        assertThat(beside(pool("vm", 99, "fedora")).turnFor(request(""))).isEqualTo(LEAVE);
        assertThat(beside(pool("vm", 100, "fedora")).turnFor(request(""))).isEqualTo(ASK);
        var paused = new PoolRegistration("vm-id", "vm", "main", Set.of("fedora"), 1, true);
        assertThat(beside(paused).turnFor(request(""))).isEqualTo(ASK);
    }

    @Test
    void aPreferredProviderGoesFirstIfItHasTheLabel() {
        assertThat(beside(pool("vm", 500, "fedora")).turnFor(request("'provider': 'vm'")))
                .isEqualTo(LEAVE);
        assertThat(beside(pool("vm", 1, "fedora")).turnFor(request("'provider': 'ours'")))
                .isEqualTo(ASK);
        assertThat(beside(VM).turnFor(request("'provider': 'vm'"))).isEqualTo(ASK);
        assertThat(beside(VM).providerFor(request("'provider': 'vm'"))).isNull();
    }

    @Test
    void nodepoolsMinReadyRequestsAreNeverServed() {
        var shared = pool("vm", 100, "fedora", "ubuntu");
        assertThat(beside(shared).turnFor(request("'requestor': 'NodePool:min-ready'")))
                .isEqualTo(DECLINE);
        assertThat(beside(shared).turnFor(request("'requestor': 'NodePool:min-ready', 'node_types': ['ubuntu']")))
                .isEqualTo(LEAVE);
    }

    @Test
    void requestsWaitForAProviderUntilItsLastRegistrationAndRecordAreGone() {
        neighbours.notePool("a", pool("ours", 100), NOW);
        assertThat(neighbours.noteRecord("0000000001", "ours")).isTrue();
        assertThat(neighbours.noteRecord("0000000002", "ours")).isFalse();
        assertThat(neighbours.noteRecord("0000000002", "ours")).isFalse();
        assertThat(neighbours.claimOn("ours")).contains("another launcher registers it, as ours-id");

        neighbours.notePool("a", null, NOW);
        assertThat(neighbours.noteRecord("0000000001", null)).isFalse();
        assertThat(neighbours.claimOn("ours")).contains("another launcher still has node records for it");
        assertThat(neighbours.beside(List.of(OURS), NOW).turnFor(request(""))).isEqualTo(HOLD_BACK);

        assertThat(neighbours.noteRecord("0000000002", null)).isTrue();
        assertThat(neighbours.beside(List.of(OURS), NOW).turnFor(request(""))).isEqualTo(ASK);
    }

    @Test
    void theAllocatorIsSteeredAwayFromAWithheldProvider() {
        var launchers = new LauncherRoster(List.of(OURS), List.of(pool("old", 1, "fedora")), List.of(), Set.of());
        assertThat(launchers.providerFor(request("'provider': 'old'"))).isEqualTo("ours");
    }

    @Test
    void aLauncherThatRestartsFindsItsRequestsStillThere() {
        ZuulRequest ubuntu = request("'node_types': ['ubuntu']");
        neighbours.notePool("a", VM, NOW);
        neighbours.notePool("a", null, NOW);
        assertThat(neighbours.beside(List.of(OURS), NOW.plusSeconds(299)).turnFor(ubuntu))
                .isEqualTo(LEAVE);
        assertThat(neighbours.beside(List.of(OURS), NOW.plusSeconds(300)).turnFor(ubuntu))
                .isEqualTo(ASK);
        assertThat(neighbours.labels()).isEmpty();
    }
}
