package dev.podpool.cli.client;

import dev.podpool.cli.Podpool;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that calls the HTTP API. */
@Command(
        sortOptions = false,
        footer = "%nIt calls PODPOOL_URL with PODPOOL_TOKEN, or else the standalone that you run on this machine.")
public abstract class ClientCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    /** Returns the exit code. */
    abstract int run(Api api) throws Exception;

    @Override
    public Integer call() throws Exception {
        return run(new Api(Podpool.environment(spec)));
    }

    /** Who is at the keyboard, for listings. */
    String user() {
        return Podpool.environment(spec).user();
    }

    public static String requestPath(String id) {
        return "/v1/requests/" + Api.segment(id);
    }

    public static String nodePath(String id) {
        return "/v1/nodes/" + Api.segment(id);
    }
}
