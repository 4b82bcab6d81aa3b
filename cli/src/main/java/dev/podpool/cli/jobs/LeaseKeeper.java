package dev.podpool.cli.jobs;

import dev.podpool.api.Renewal;
import dev.podpool.api.RequestInfo;
import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.ApiException;
import dev.podpool.cli.client.ClientCommand;
import dev.podpool.cli.client.Progress;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Renews a lease until it is closed. A job goes on if that fails, since no lease ends while podpool is down. */
public final class LeaseKeeper implements AutoCloseable {
    private static final int RENEWALS_PER_LEASE = 5;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    /** @param atOnce whether the lease may have run for a while already */
    public LeaseKeeper(Api api, String requestId, int leaseSeconds, boolean atOnce, Progress progress) {
        if (leaseSeconds == 0) {
            return;
        }
        long millis = leaseSeconds * 1000L / RENEWALS_PER_LEASE;
        // A renewal that hangs must give way to the next.
        Api impatient = api.givingUpAfter(Duration.ofMillis(Math.min(millis, 30_000)));
        Runnable renewal = () -> {
            try {
                impatient.post(ClientCommand.requestPath(requestId) + "/renew", new Renewal(null), RequestInfo.class);
            } catch (ApiException e) {
                progress.say("cannot renew the lease: " + e.getMessage());
            }
        };
        var unused = timer.scheduleAtFixedRate(renewal, atOnce ? 0 : millis, millis, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
