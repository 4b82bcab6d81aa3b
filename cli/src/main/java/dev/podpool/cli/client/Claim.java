package dev.podpool.cli.client;

import dev.podpool.api.Explanation;
import dev.podpool.api.NewRequest;
import dev.podpool.api.RequestInfo;
import dev.podpool.cli.Output;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A request that this process answers for: unless it is kept, it is released on close, on Ctrl-C and on SIGTERM. */
final class Claim implements AutoCloseable {
    private static final Duration OUTAGE_PATIENCE = Duration.ofMinutes(5);
    private static final int POLL_SECONDS = 10;

    private final Api api;
    private final NewRequest request;
    private final String id;
    private final boolean freshId;
    private final PrintWriter progress;
    private final long startNanos = System.nanoTime();
    private final Thread onSignal = new Thread(this::release);
    private String lastSaid = "";

    /** False while it is not known that a request with this id is ours: the id could be someone else's. */
    private boolean ours;

    /** @param freshId whether this process made up the id, so that no one else can have it */
    Claim(Api api, NewRequest request, boolean freshId, PrintWriter progress) {
        this.api = api;
        this.freshId = freshId;
        this.request = request;
        this.progress = progress;
        id = Objects.requireNonNull(request.id());
        Runtime.getRuntime().addShutdownHook(onSignal);
    }

    /** A signal during the call waits for its answer, so that the release cannot overtake the request. */
    synchronized RequestInfo send() {
        try {
            RequestInfo status = api.post("/v1/requests", request, RequestInfo.class);
            ours = true;
            return status;
        } catch (ApiException e) {
            // It may have been accepted all the same.
            ours |= freshId && e.passing() && !e.neverArrived();
            throw e;
        }
    }

    /** Sends the request and waits for its outcome, through a restart of the server too. */
    RequestInfo await() {
        RequestInfo status;
        try {
            status = send();
        } catch (ApiException e) {
            // A wrong address should be said at once, and a server that is starting deserves time.
            if (!e.passing() || e.neverArrived()) {
                throw e;
            }
            status = persistently(this::send);
        }
        while (status.pending()) {
            RequestInfo known = status;
            status = persistently(() -> next(known));
        }
        return status;
    }

    private RequestInfo next(RequestInfo known) {
        String path = ClientCommand.requestPath(id);
        if (known.state().equals("waiting")) {
            Explanation now = api.get(path + "/explanation", Explanation.class);
            if (now.placeInLine() != null) {
                say(now.request().reason() + " (number " + now.placeInLine() + " in line)");
            }
        } else {
            say(Texts.withReason(known.state(), known.reason()));
        }
        return api.get(path + Api.query("wait", POLL_SECONDS, "after", known.revision()), RequestInfo.class);
    }

    private RequestInfo persistently(Supplier<RequestInfo> call) {
        Instant deadline = Instant.now().plus(OUTAGE_PATIENCE);
        while (true) {
            try {
                return call.get();
            } catch (ApiException e) {
                if (!e.passing() || Instant.now().isAfter(deadline)) {
                    throw e;
                }
                say(e.getMessage() + "; trying again");
                new CompletableFuture<>()
                        .completeOnTimeout(id, 1, TimeUnit.SECONDS)
                        .join();
            }
        }
    }

    synchronized void say(String line) {
        if (!line.equals(lastSaid)) {
            lastSaid = line;
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            progress.println(String.format(Locale.ROOT, "[%5.1f s] %s", seconds, Output.plain(line)));
        }
    }

    /** Leaves the request to the user. */
    synchronized void keep() {
        ours = false;
    }

    private synchronized void release() {
        if (ours) {
            ours = false;
            try {
                say(Texts.sentence(api.delete(ClientCommand.requestPath(id), RequestInfo.class)));
            } catch (ApiException e) {
                say("Request " + id + " stays until its lease ends, because releasing it failed: " + e.getMessage());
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
