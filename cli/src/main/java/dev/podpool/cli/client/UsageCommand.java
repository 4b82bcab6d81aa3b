package dev.podpool.cli.client;

import dev.podpool.api.UsageRow;
import dev.podpool.api.UsageTable;
import dev.podpool.cli.Output;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Sum node, core, memory and GPU hours, idle time and waits. ")
public final class UsageCommand extends ClientCommand {
    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Times.Moment.class,
            description = ReportCommands.TIME_FORMS + ". Default: the last 30 days; the most is 400d.")
    @Nullable
    Instant since;

    @Option(names = "--until", paramLabel = "TIME", converter = Times.Moment.class, description = "Default: now.")
    @Nullable
    Instant until;

    @Option(
            names = "--by",
            paramLabel = "COLUMN",
            split = "\\s*,\\s*",
            splitSynopsisLabel = ",",
            defaultValue = "tenant",
            description = "Some of tenant (the default), label, pool and one metadata key, such as repository.")
    List<String> by;

    @Option(names = "--step", paramLabel = "UNIT", description = "hour or day, for a row for each.")
    @Nullable
    String step;

    @Option(names = "--tenant", paramLabel = "NAME", description = "Only this tenant's use.")
    @Nullable
    String tenant;

    @Option(names = "--label", paramLabel = "NAME", description = "Only this label's use.")
    @Nullable
    String label;

    @Mixin
    Output output;

    @Override
    int run(Api api) {
        String query = Api.query(
                "since",
                since,
                "until",
                until,
                "by",
                String.join(",", by),
                "step",
                step,
                "tenant",
                tenant,
                "label",
                label);
        var rows = List.of(api.get("/v1/usage" + query, UsageRow[].class));
        output.print(rows, () -> UsageTable.of(rows, by, step != null));
        return 0;
    }
}
