package dev.podpool.cli.client;

import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that pick some of the requests or nodes. All that are given must fit. */
final class FilterOptions {
    @Option(names = "--tenant", paramLabel = "NAME", description = "Only this tenant's.")
    @Nullable
    String tenant;

    @Option(names = "--label", paramLabel = "NAME", description = "Only those with this label.")
    @Nullable
    String label;

    @Option(names = "--provider", paramLabel = "NAME", description = "Only those on this provider.")
    @Nullable
    String provider;

    @Option(
            names = "--state",
            paramLabel = "STATE",
            description = "Only those in this state, or in one of several with commas.")
    @Nullable
    String state;

    @Option(names = "--requestor", paramLabel = "NAME", description = "Only those that this requestor asked for.")
    @Nullable
    String requestor;

    boolean isEmpty() {
        return given().findAny().isEmpty();
    }

    List<RequestInfo> requests(Api api) {
        return List.of(api.get("/v1/requests" + query(), RequestInfo[].class));
    }

    List<NodeInfo> nodes(Api api) {
        return List.of(api.get("/v1/nodes" + query(), NodeInfo[].class));
    }

    private Stream<String> given() {
        return Stream.of(tenant, label, provider, state, requestor).filter(Objects::nonNull);
    }

    private String query() {
        // An unset variable in a script must not stand for everything.
        if (given().anyMatch(String::isBlank)) {
            throw new IllegalArgumentException("a filter has an empty value");
        }
        return Api.query(
                "tenant", tenant, "label", label, "provider", provider, "state", state, "requestor", requestor);
    }
}
