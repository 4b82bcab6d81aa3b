package dev.podpool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.client.Credential;
import dev.podpool.formats.Pem;
import dev.podpool.kubernetes.ClusterTunnel;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Calls a pod's API server with the node's own credential, so that podpool can do no more there than the job could. */
final class ApiServers {
    /** A route is kept for each credential without its token. Its client has a thread, and resumes its TLS sessions. */
    private final Map<Credential, ServerRoute> routes = new ConcurrentHashMap<>();

    private record ServerRoute(HttpClient client, String server) {}

    ExecChannel exec(Credential credential, String podPath, String container, List<String> arguments, boolean terminal)
            throws IOException, InterruptedException {
        var url = new StringBuilder(url(credential, podPath).replaceFirst("^http", "ws"))
                .append("/exec?stdin=true&stdout=true&")
                .append(terminal ? "tty=true" : "stderr=true")
                .append("&container=" + URLEncoder.encode(container, UTF_8));
        arguments.forEach(word -> url.append("&command=").append(URLEncoder.encode(word, UTF_8)));
        return ExecSocket.open(route(credential).client(), URI.create(url.toString()), credential.token());
    }

    String firstContainer(Credential credential, String podPath) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(url(credential, podPath)))
                .header("Authorization", "Bearer " + credential.token())
                .timeout(ExecSocket.TIMEOUT);
        var answer = route(credential).client().send(request.build(), BodyHandlers.ofString());
        if (answer.statusCode() != 200) {
            throw ExecStatus.refusal(answer.statusCode(), answer.body());
        }
        return ExecStatus.JSON
                .readTree(answer.body())
                .at("/spec/containers/0/name")
                .asText();
    }

    private String url(Credential credential, String podPath) {
        return route(credential).server().replaceFirst("/+$", "") + podPath;
    }

    private ServerRoute route(Credential of) {
        return routes.computeIfAbsent(
                new Credential(
                        of.server(), of.certificateAuthority(), of.skipTls(), "", of.tlsServerName(), of.proxyUrl()),
                ApiServers::newRoute);
    }

    private static ServerRoute newRoute(Credential credential) {
        var client = HttpClient.newBuilder().connectTimeout(ExecSocket.TIMEOUT).version(HttpClient.Version.HTTP_1_1);
        String authority = credential.certificateAuthority();
        if (credential.skipTls()) {
            client.sslContext(Pem.context(InsecureTrustManagerFactory.INSTANCE.getTrustManagers()));
        } else if (authority != null) {
            client.sslContext(
                    Pem.context(Pem.trusting(new String(Base64.getMimeDecoder().decode(authority), UTF_8))));
        }
        Optional<ClusterTunnel> tunnel = ClusterTunnel.to(credential, System.getenv());
        tunnel.ifPresent(way -> client.proxy(way.asProxy()));
        return new ServerRoute(client.build(), tunnel.map(ClusterTunnel::url).orElse(credential.server()));
    }
}
