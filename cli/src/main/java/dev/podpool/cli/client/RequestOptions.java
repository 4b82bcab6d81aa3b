package dev.podpool.cli.client;

import dev.podpool.api.NewRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What {@code request} and {@code run} can say about a request. */
public final class RequestOptions {
    @Option(names = "--id", paramLabel = "ID", description = "The request's id. A repeat changes nothing.")
    @Nullable
    String id;

    @Option(names = "--tenant", paramLabel = "NAME", description = "Whose limits apply. Default: the token's.")
    @Nullable
    String tenant;

    @Option(names = "--priority", paramLabel = "N", description = "Lower is first. Default: 200.")
    @Nullable
    Integer priority;

    @Option(names = "--relative-priority", paramLabel = "N", description = "Orders a tenant's equal priorities.")
    @Nullable
    Integer relativePriority;

    @Option(names = "--provider", paramLabel = "NAME", description = "The provider to wait for.")
    @Nullable
    String provider;

    @Option(
            names = "--max-wait",
            paramLabel = "DURATION",
            converter = Times.Seconds.class,
            description = "Fail if there are no nodes by then, such as 10m.")
    @Nullable
    Integer maxWait;

    @Option(names = "--metadata", paramLabel = "KEY=VALUE", description = "A fact for dynamic-labels.")
    Map<String, String> metadata = new LinkedHashMap<>();

    /** Whether the request's id is made up by this process, so that nobody else can have it. */
    public boolean freshId() {
        return id == null;
    }

    /** Makes a request with a chosen id differ from any other process's, so that the two cannot share a node. */
    public void makeExclusive() {
        if (id != null) {
            metadata.put("podpool.run", UUID.randomUUID().toString());
        }
    }

    /** It always has an id, which makes it safe to send again. */
    public NewRequest toRequest(List<String> labels, @Nullable Integer lease, boolean credentials, String requestor) {
        return new NewRequest(
                labels,
                Objects.requireNonNullElse(id, UUID.randomUUID().toString()),
                tenant,
                priority,
                relativePriority,
                provider,
                lease,
                maxWait,
                credentials,
                requestor,
                metadata);
    }
}
