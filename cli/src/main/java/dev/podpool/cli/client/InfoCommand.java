package dev.podpool.cli.client;

import dev.podpool.api.NodeInfo;
import dev.podpool.api.nodepool.Column;
import dev.podpool.api.nodepool.NodepoolColumns;
import dev.podpool.cli.Output;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Nodepool's {@code info}, without its table of images. */
@Command(description = "List one provider's nodes.")
public final class InfoCommand extends ClientCommand {
    @Parameters(paramLabel = "PROVIDER", description = "The provider's name.")
    String provider;

    @Mixin
    Output output;

    @Override
    int run(Api api) {
        List<NodeInfo> nodes = Stream.of(api.get("/v1/nodes", NodeInfo[].class))
                .filter(node -> node.provider().equals(provider))
                .toList();
        List<Column<NodeInfo>> columns = NodepoolColumns.NODE.stream()
                .filter(column -> column.key().matches("id|server_id"))
                .toList();
        output.print(
                nodes,
                () -> "Data for provider " + Output.plain(provider) + "\n\nNodes:\n" + Column.table(columns, nodes));
        return 0;
    }
}
