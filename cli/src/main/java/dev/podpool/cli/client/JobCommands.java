package dev.podpool.cli.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.podpool.api.CredentialInfo;
import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.api.Renewal;
import dev.podpool.api.RequestInfo;
import dev.podpool.cli.Json;
import dev.podpool.cli.Output;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that reach into a node, with the node's own credential. */
public final class JobCommands {
    /** As with {@code docker run}, it tells podpool's failure from the command's. */
    private static final int OWN_FAILURE = 125;

    private JobCommands() {}

    /** Runs a command in a pod and exits as that does. */
    @Command(exitCodeOnExecutionException = OWN_FAILURE, showEndOfOptionsDelimiterInUsageHelp = true)
    abstract static class InPod extends ClientCommand {
        @Parameters(index = "1..*", arity = "1..*", paramLabel = "COMMAND", description = "No shell expands it.")
        List<String> command;

        @Option(
                names = {"-i", "--stdin"},
                description = "Pass standard input to the command.")
        boolean stdin;

        @Option(names = "--container", paramLabel = "NAME", description = "Default: the pod's first.")
        @Nullable
        String container;

        int runIn(GrantedNodeInfo node) throws Exception {
            return PodExec.run(node, container, stdin, command);
        }
    }

    @Command(description = "Get a node, run a command in it, release it, and exit as the command did.")
    public static final class Run extends InPod {
        private static final int RENEWALS_PER_LEASE = 4;

        @Parameters(index = "0", paramLabel = "LABEL", description = "The kind of node.")
        String label;

        @Mixin
        RequestOptions options;

        @Option(
                names = "--lease",
                paramLabel = "DURATION",
                converter = Times.Seconds.class,
                description = "How long the node stays if this process is killed. Default: 60s.")
        int lease = 60;

        @Override
        int run(Api api) throws Exception {
            var request = options.toRequest(List.of(label), lease, true, user());
            var renewals = Executors.newSingleThreadScheduledExecutor();
            try (var claim = new Claim(
                    api, request, options.id == null, spec.commandLine().getErr())) {
                RequestInfo status = claim.await();
                if (!status.fulfilled()) {
                    claim.keep();
                    throw new IllegalStateException(Texts.sentence(status));
                }
                if (lease > 0) {
                    long millis = lease * 1000L / RENEWALS_PER_LEASE;
                    var unused = renewals.scheduleAtFixedRate(
                            () -> renew(api, status.id(), claim), millis, millis, TimeUnit.MILLISECONDS);
                }
                GrantedNodeInfo node = status.nodes().get(0);
                claim.say("running in node " + node.id() + " (" + node.namespace() + "/" + node.pod() + ")");
                return runIn(node);
            } finally {
                renewals.shutdownNow();
            }
        }

        /** The job goes on if this fails: no lease ends while podpool is down. */
        private static void renew(Api api, String id, Claim claim) {
            try {
                api.post(requestPath(id) + "/renew", new Renewal(null), RequestInfo.class);
            } catch (ApiException e) {
                claim.say("cannot renew the lease: " + e.getMessage());
            }
        }
    }

    @Command(description = "Run a command in a node that was requested with --credentials.")
    public static final class Exec extends InPod {
        @Parameters(index = "0", paramLabel = "NODE", description = "The node's id.")
        String id;

        @Override
        int run(Api api) throws Exception {
            return runIn(withCredential(api, id));
        }
    }

    @Command(description = "Print a kubeconfig that reaches one node, which was requested with --credentials.")
    public static final class Kubeconfig extends ClientCommand {
        @Parameters(paramLabel = "NODE", description = "The node's id.")
        String id;

        @Mixin
        Output output;

        @Override
        int run(Api api) throws JsonProcessingException {
            GrantedNodeInfo node = withCredential(api, id);
            CredentialInfo credential = Objects.requireNonNull(node.credential());
            String name = "podpool-" + node.id();
            ObjectNode config = Json.MAPPER.createObjectNode();
            config.put("apiVersion", "v1").put("kind", "Config").put("current-context", name);
            ObjectNode cluster = entry(config, "cluster", name).put("server", credential.server());
            if (credential.skipTls()) {
                cluster.put("insecure-skip-tls-verify", true);
            } else if (credential.certificateAuthority() != null) {
                cluster.put("certificate-authority-data", credential.certificateAuthority());
            }
            entry(config, "user", name).put("token", credential.token());
            entry(config, "context", name)
                    .put("cluster", name)
                    .put("user", name)
                    .put("namespace", node.namespace());
            String yaml = new YAMLMapper().writeValueAsString(config).strip();
            output.print(config, () -> yaml);
            return 0;
        }

        private static ObjectNode entry(ObjectNode config, String kind, String name) {
            return config.putArray(kind + "s").addObject().put("name", name).putObject(kind);
        }
    }

    private static GrantedNodeInfo withCredential(Api api, String nodeId) {
        return api.get(ClientCommand.nodePath(nodeId) + "/credential", GrantedNodeInfo.class);
    }
}
