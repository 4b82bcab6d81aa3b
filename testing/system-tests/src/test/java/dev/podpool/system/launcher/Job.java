package dev.podpool.system.launcher;

import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.events.CredentialOrder;
import dev.podpool.events.Node;
import dev.podpool.events.NodeStatus;
import dev.podpool.testbed.Programs;
import io.fabric8.kubernetes.client.Config;
import java.util.ArrayList;
import java.util.List;

/** A requester that has only its node's credential, and uses it through kubectl as Zuul does. */
final class Job implements AutoCloseable {
    private static final SealingKey KEY = SealingKey.generate();

    final Credential credential;
    private final String namespace;
    private final Kubeconfig kubeconfig = new Kubeconfig();

    Job(NodeStatus ready) {
        this(ready.getNamespace(), KEY.open(ready.getCredential()));
    }

    /** Goes straight to the server, where the launcher was given a proxy that passes no streams. */
    Job(NodeStatus ready, Config server) {
        this(
                ready.getNamespace(),
                new Credential(
                        server.getMasterUrl(),
                        server.getCaCertData(),
                        false,
                        KEY.open(ready.getCredential()).token()));
    }

    Job(String namespace, Credential credential) {
        this.namespace = namespace;
        this.credential = credential;
        kubeconfig.put("job", credential);
    }

    static Node wantingCredential(Node node) {
        node.setCredentialOrder(new CredentialOrder(KEY.publicKey(), null));
        node.setCredentialOrdered(true);
        return node;
    }

    String kubectl(String... arguments) {
        return Programs.run(command(arguments));
    }

    List<String> command(String... arguments) {
        var command = new ArrayList<>(List.of(
                Programs.tool("kubernetes").resolve("bin/kubectl").toString(),
                "--kubeconfig=" + kubeconfig.path,
                "--cache-dir=",
                "--namespace=" + namespace));
        command.addAll(List.of(arguments));
        return command;
    }

    /** What kubectl says if it is refused, and nothing if it is not. */
    String refusal(String... arguments) {
        try {
            kubectl(arguments);
            return "";
        } catch (Programs.Failed refused) {
            return refused.getMessage();
        }
    }

    @Override
    public void close() {
        kubeconfig.close();
    }
}
