package dev.podpool.request.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.events.LineAsked;
import dev.podpool.events.NodesRequested;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.StatusAsked;
import dev.podpool.kafka.Events;
import dev.podpool.request.access.Caller;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.specific.SpecificRecord;

/** What a command takes of a tenant's rates. Together these bound what a tenant can write to Kafka's disks. */
public final class CommandCost {
    /** A command of the usual size costs no text, since the rate of commands bounds those. */
    private static final int USUAL_COMMAND_BYTES = 512;

    /** The same for the request that a command is about, so that no honest job's renewal is ever refused for text. */
    private static final int USUAL_REQUEST_BYTES = 2 << 10;

    private CommandCost() {}

    public static boolean isQuestion(SpecificRecord command) {
        return command instanceof StatusAsked || command instanceof LineAsked;
    }

    /** @param subject the request that the command names, if this replica has it in memory */
    public static void take(
            TenantLimits limits, Caller caller, SpecificRecord command, Optional<RequestStatus> subject) {
        // A request is released once, and a tenant must always be able to give back what it has.
        if (caller.admin() || (command instanceof RequestReleased release && release.getIfState() == null)) {
            return;
        }
        limits.take(
                caller,
                TenantRate.COMMANDS,
                Math.max(1, subject.map(status -> status.getNodes().size()).orElse(1)));
        int text = Math.max(0, Events.encode(command).length - USUAL_COMMAND_BYTES)
                + subject.map(CommandCost::unusualText).orElse(0);
        // The answer about a request that ended long ago may be large, so a debt for such answers stops the next.
        if (text > 0 || (subject.isEmpty() && command instanceof StatusAsked)) {
            limits.take(caller, TenantRate.TEXT_BYTES, text);
        }
    }

    /** Charges for a request that only the reply has shown. A new one has been paid for as a command. */
    public static void chargeForReply(TenantLimits limits, Caller caller, SpecificRecord command, Reply reply) {
        RequestStatus status = reply.getStatus();
        if (status != null) {
            int paid = command instanceof NodesRequested request ? text(request.getLabels(), request.getMetadata()) : 0;
            limits.chargeAfterwards(caller, TenantRate.TEXT_BYTES, Math.max(0, unusualText(status) - paid));
        }
    }

    private static int unusualText(RequestStatus status) {
        return Math.max(0, text(status.getLabels(), status.getMetadata()) - USUAL_REQUEST_BYTES);
    }

    private static int text(List<String> labels, Map<String, String> metadata) {
        return labels.stream().mapToInt(CommandCost::bytes).sum()
                + metadata.entrySet().stream()
                        .mapToInt(entry -> bytes(entry.getKey()) + bytes(entry.getValue()))
                        .sum();
    }

    private static int bytes(String text) {
        return text.getBytes(UTF_8).length;
    }
}
