package dev.podpool.cli.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.podpool.api.CredentialInfo;
import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.cli.Json;
import dev.podpool.cli.Output;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Print a kubeconfig that reaches one node, which is held or was requested with --credentials.")
public final class KubeconfigCommand extends ClientCommand {
    @Parameters(paramLabel = "NODE", description = "The id of the node, or of its request.")
    String id;

    @Mixin
    Output output;

    @Override
    int run(Api api) throws JsonProcessingException {
        GrantedNodeInfo node = api.get(nodePath(id) + "/credential", GrantedNodeInfo.class);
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
        Optional.ofNullable(credential.tlsServerName()).ifPresent(host -> cluster.put("tls-server-name", host));
        Optional.ofNullable(credential.proxyUrl()).ifPresent(url -> cluster.put("proxy-url", url));
        entry(config, "user", name).put("token", credential.token());
        entry(config, "context", name).put("cluster", name).put("user", name).put("namespace", node.namespace());
        String yaml = new YAMLMapper().writeValueAsString(config).strip();
        output.print(config, () -> yaml);
        return 0;
    }

    private static ObjectNode entry(ObjectNode config, String kind, String name) {
        return config.putArray(kind + "s").addObject().put("name", name).putObject(kind);
    }
}
