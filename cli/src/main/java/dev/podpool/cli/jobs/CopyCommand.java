package dev.podpool.cli.jobs;

import dev.podpool.cli.client.Api;
import dev.podpool.cli.client.Progress;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(description = "Copy a file, or a folder's contents, into a node or out of one.")
public final class CopyCommand extends JobCommand {
    @Parameters(index = "0", paramLabel = "FROM", description = "A local path, or NODE:PATH.")
    String from;

    @Parameters(index = "1", paramLabel = "TO", description = "The other. NODE may be the id of the node's request.")
    String to;

    @Override
    int run(Api api, Progress progress) throws IOException {
        if (isRemote(from) == isRemote(to)) {
            throw new ParameterException(
                    spec.commandLine(),
                    "one of the two must be NODE:PATH; start a local path that holds a colon with ./");
        }
        String remote = isRemote(from) ? from : to;
        int colon = JobOptions.separator(remote);
        var copy = new FileCopy(isRemote(from) ? to : from, remote.substring(colon + 1));
        RemoteNode node = node(api, remote.substring(0, colon), progress);
        if (isRemote(from)) {
            copy.copyOut(node);
        } else {
            copy.copyIn(node);
        }
        return 0;
    }

    private static boolean isRemote(String argument) {
        return argument.matches("(?s)[A-Za-z0-9][A-Za-z0-9._-]*:.*");
    }
}
