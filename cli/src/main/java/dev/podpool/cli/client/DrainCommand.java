package dev.podpool.cli.client;

import dev.podpool.api.CapacityInfo;
import dev.podpool.api.NodeInfo;
import dev.podpool.cli.Output;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Pause a provider, and show progress until it is empty. Jobs finish, and Ctrl-C leaves it paused.")
public final class DrainCommand extends ClientCommand {
    private static final long PAUSE_MILLIS = 1_000;

    @Parameters(paramLabel = "PROVIDER", description = "The provider's name.")
    String provider;

    @Option(names = "--no-wait", description = "Return as soon as it is paused.")
    boolean noWait;

    @Option(names = "--resume", description = "Let it serve again.")
    boolean resume;

    @Mixin
    Output output;

    @Override
    int run(Api api) throws InterruptedException {
        String path = "/v1/providers/" + Api.segment(provider) + "/drain";
        String name = Output.plain(provider);
        if (resume) {
            output.print(api.delete(path, CapacityInfo.class), () -> "Provider " + name + " serves again");
            return 0;
        }
        CapacityInfo paused = api.post(path, Map.of(), CapacityInfo.class);
        CapacityInfo last = noWait ? paused : awaitEmpty(api);
        output.print(last, () -> "Provider %s is %s; 'podpool drain --resume %s' lets it serve again"
                .formatted(name, noWait ? "paused" : "empty", name));
        return 0;
    }

    private CapacityInfo awaitEmpty(Api api) throws InterruptedException {
        String shown = "";
        while (true) {
            String progress;
            try {
                List<NodeInfo> nodes =
                        List.of(api.get("/v1/nodes" + Api.query("provider", provider), NodeInfo[].class));
                CapacityInfo account = Stream.of(api.get("/v1/pools", CapacityInfo[].class))
                        .filter(row ->
                                row.scope().equals("provider") && row.name().equals(provider) && row.drained())
                        .findFirst()
                        .orElseThrow(() -> new IllegalStateException("provider " + provider + " is no longer drained"));
                if (nodes.isEmpty()) {
                    return account;
                }
                progress = "Still there: " + byState(nodes);
            } catch (ApiException e) {
                if (!e.passing()) {
                    throw e;
                }
                progress = e.getMessage() + "; trying again";
            }
            if (!progress.equals(shown)) {
                output.note(progress);
                shown = progress;
            }
            Thread.sleep(PAUSE_MILLIS);
        }
    }

    private static String byState(List<NodeInfo> nodes) {
        return nodes.stream()
                .collect(Collectors.groupingBy(
                        node -> node.stuck() ? "stuck" : node.state(), TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(Collectors.joining(", "));
    }
}
