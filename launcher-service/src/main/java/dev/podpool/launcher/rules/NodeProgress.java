package dev.podpool.launcher.rules;

import dev.podpool.events.SealedCredential;
import dev.podpool.launcher.rules.NodeStep.Action;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How far this launcher has come with one node. Watches cannot tell this, because they lag behind its calls. */
public final class NodeProgress {
    /** What the present attempt has made. */
    enum Stage {
        ORDERED,
        NAMESPACE_MADE,
        POD_MADE
    }

    /** What is known of the creates that were ever sent for the node. */
    enum Creates {
        /** None was sent, so the cluster need not be asked. */
        NONE,
        /** Whatever they made has been observed. */
        ACCOUNTED_FOR,
        /** One had no answer, or another launcher may have sent one. Only a read can settle it. */
        IN_DOUBT
    }

    /** The state of the account behind the job's credential. */
    enum AccountState {
        UNKNOWN,
        /** The account and its rights exist, so a credential takes only a token. */
        PREPARED,
        /** Preparing is tried once. After that a grant does all the work, and reports what is wrong. */
        UNPREPARED,
        /** The job's account is gone, and a hold's may exist. */
        JOBS_REVOKED,
        REVOKED
    }

    /** The uids of the parts that this launcher has deleted, each with whether it used force. */
    private final Map<String, Boolean> deletions = new HashMap<>();

    private Stage stage = Stage.ORDERED;
    private Creates creates = Creates.IN_DOUBT;
    private AccountState account = AccountState.UNKNOWN;
    private @Nullable SealedCredential credential;
    private @Nullable NodeUse use;
    private @Nullable String markedFor;
    private @Nullable Map<String, Double> reserved;
    private Instant stateSince = Instant.EPOCH;
    private Instant lastCall = Instant.EPOCH;

    Stage stage() {
        return stage;
    }

    void enter(Stage next) {
        stage = next;
    }

    Creates creates() {
        return creates;
    }

    void note(Creates known) {
        creates = known;
    }

    AccountState account() {
        return account;
    }

    public boolean isPrepared() {
        return account == AccountState.PREPARED;
    }

    public void revokedJobs() {
        account = AccountState.JOBS_REVOKED;
    }

    public void prepared(boolean done) {
        account = done ? AccountState.PREPARED : AccountState.UNPREPARED;
    }

    public @Nullable SealedCredential credential() {
        return credential;
    }

    void granted(SealedCredential sealed) {
        credential = sealed;
    }

    /** Who has had the node. Null unless this launcher has followed it from the start, or has asked the cluster. */
    @Nullable
    NodeUse use() {
        return use;
    }

    public void learned(@Nullable NodeUse known) {
        use = known;
    }

    /** The holder that this launcher last marked the node with, as far as it has the rights. */
    @Nullable
    String markedFor() {
        return markedFor;
    }

    public void marked(@Nullable String holder) {
        markedFor = holder;
    }

    /** What a dry run showed that the cluster reserves for the pod. Null if there was none. */
    public @Nullable Map<String, Double> reserved() {
        return reserved;
    }

    public void measured(@Nullable Map<String, Double> amounts) {
        reserved = amounts;
    }

    /** When the launcher learned of the node's present state and attempt. */
    Instant stateSince() {
        return stateSince;
    }

    /** When the last call that succeeded ended. */
    Instant lastCall() {
        return lastCall;
    }

    boolean hasDeleted(NodePart part) {
        return deletions.containsKey(part.uid());
    }

    boolean hasForced(NodePart part) {
        return deletions.getOrDefault(part.uid(), false);
    }

    /** A credential answers one order only. */
    void reordered(boolean stateChanged, Instant now) {
        stateSince = stateChanged ? now : stateSince;
        credential = null;
        account = account == AccountState.REVOKED ? AccountState.UNKNOWN : account;
    }

    void completed(NodeStep step, Instant now) {
        step.parts().forEach(part -> deletions.merge(part.uid(), step.action() == Action.FORCE, Boolean::logicalOr));
        account = step.action() == Action.DELETE ? AccountState.REVOKED : account;
        lastCall = now;
    }

    void refused(Action action, CallRefusal cause) {
        // A project is made in two calls, so even a plain refusal may leave one behind.
        if (action == Action.MAKE_NAMESPACE || (action == Action.MAKE_POD && cause.inDoubt())) {
            creates = Creates.IN_DOUBT;
        }
        if (isPrepared()) {
            prepared(false);
        }
    }
}
