package dev.podpool.cli.client;

import dev.podpool.api.Explanation;
import dev.podpool.api.NewRequest;
import dev.podpool.api.RequestInfo;
import java.time.Duration;
import java.util.Objects;

/** A request that this process answers for: unless it is kept, it is released on close, on Ctrl-C and on SIGTERM. */
public final class OwnedRequest implements AutoCloseable {
    private static final int POLL_SECONDS = 10;
    private static final Duration SILENCE = Duration.ofSeconds(30);
    private static final Duration RELEASE_PATIENCE = Duration.ofSeconds(5);

    private final Api api;
    private final NewRequest request;
    private final String id;
    private final boolean freshId;
    private final Progress progress;
    private final Thread onSignal = new Thread(this::release);
    private Duration patience = Outage.DEFAULT_PATIENCE;

    /** False while it is not known that a request with this id is ours: the id could be someone else's. */
    private boolean ours;

    /** @param freshId whether this process made up the id, so that no one else can have it */
    public OwnedRequest(Api api, NewRequest request, boolean freshId, Progress progress) {
        this.api = api.givingUpAfter(SILENCE);
        this.freshId = freshId;
        this.request = request;
        this.progress = progress;
        id = Objects.requireNonNull(request.id());
        Runtime.getRuntime().addShutdownHook(onSignal);
    }

    public void outlastOutagesOf(Duration longest) {
        patience = longest;
    }

    RequestInfo send() {
        return send(0);
    }

    /** A signal during the call waits for its answer, so that the release cannot overtake the request. */
    private synchronized RequestInfo send(int waitSeconds) {
        try {
            RequestInfo status = api.post("/v1/requests?wait=" + waitSeconds, request, RequestInfo.class);
            ours = true;
            return status;
        } catch (ApiException e) {
            // It may have been accepted all the same.
            ours |= freshId && e.passing() && !e.neverArrived();
            throw e;
        }
    }

    /**
     * Sends the request and waits for its outcome, through a restart of the server too.
     *
     * @param evenIfDown whether to wait for a server that refuses the very first connection
     */
    public RequestInfo await(boolean evenIfDown) {
        var outage = new Outage(progress, patience);
        RequestInfo status;
        try {
            // A warm node then takes one call.
            status = send(1);
        } catch (ApiException e) {
            if (!e.passing() || e.misconfigured() || (e.neverArrived() && !(evenIfDown && api.hasToken()))) {
                throw e;
            }
            status = outage.outlast(this::send);
        }
        while (status.pending()) {
            RequestInfo known = status;
            status = outage.outlast(() -> next(known));
        }
        return status;
    }

    private RequestInfo next(RequestInfo known) {
        String path = ClientCommand.requestPath(id);
        if (known.state().equals("waiting")) {
            Explanation now = api.get(path + "/explanation", Explanation.class);
            if (now.placeInLine() != null) {
                progress.say(now.request().reason() + " (number " + now.placeInLine() + " in line); see "
                        + api.page("request", id));
            }
        } else {
            progress.say(Texts.withReason(known.state(), known.reason()));
        }
        return api.get(path + Api.query("wait", POLL_SECONDS, "after", known.revision()), RequestInfo.class);
    }

    /** Leaves the request to the user. */
    public synchronized void keep() {
        ours = false;
    }

    private synchronized void release() {
        if (ours) {
            ours = false;
            try {
                RequestInfo last = new Outage(progress, RELEASE_PATIENCE)
                        .outlast(() -> api.delete(ClientCommand.requestPath(id), RequestInfo.class));
                progress.say(Texts.sentence(last));
            } catch (ApiException e) {
                progress.warn("request " + id + " stays until its lease ends, because releasing it failed: "
                        + e.getMessage());
            }
        }
    }

    @Override
    public void close() {
        release();
        try {
            Runtime.getRuntime().removeShutdownHook(onSignal);
        } catch (IllegalStateException e) {
            // The process is already ending.
        }
    }
}
