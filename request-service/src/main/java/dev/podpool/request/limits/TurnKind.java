package dev.podpool.request.limits;

/** Work of which only a little runs at once for one tenant, so that its burst waits behind itself and nobody else. */
public enum TurnKind {
    /** A command that is with the allocator. */
    COMMAND(32, false),
    /** A question to the allocator. It costs more than a command, and no job waits for the answer. */
    QUESTION(2, true),
    /** Opening the credentials for an answer. */
    UNSEALING(2, false),
    /** Sorting a listing or an overview. */
    LISTING(1, true),
    /** Summing the history. */
    REPORT(1, true);

    final int atOnce;
    final boolean alsoForAdmins;

    TurnKind(int atOnce, boolean alsoForAdmins) {
        this.atOnce = atOnce;
        this.alsoForAdmins = alsoForAdmins;
    }
}
