package dev.podpool.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.podpool.client.Credential;
import dev.podpool.formats.Pem;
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
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Calls a pod's API server with the node's own credential, so that podpool can do no more there than the job could. */
final class ApiServers {
    /** By certificate authority. Each client has a thread, and resumes its TLS sessions. */
    private final Map<String, HttpClient> clients = new ConcurrentHashMap<>();

    ExecChannel exec(Credential credential, String podPath, String container, List<String> arguments, boolean terminal)
            throws IOException, InterruptedException {
        var url = new StringBuilder(url(credential, podPath).replaceFirst("^http", "ws"))
                .append("/exec?stdin=true&stdout=true&")
                .append(terminal ? "tty=true" : "stderr=true")
                .append("&container=" + URLEncoder.encode(container, UTF_8));
        arguments.forEach(word -> url.append("&command=").append(URLEncoder.encode(word, UTF_8)));
        return ExecSocket.open(client(credential), URI.create(url.toString()), credential.token());
    }

    String firstContainer(Credential credential, String podPath) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create(url(credential, podPath)))
                .header("Authorization", "Bearer " + credential.token())
                .timeout(ExecSocket.TIMEOUT);
        var answer = client(credential).send(request.build(), BodyHandlers.ofString());
        if (answer.statusCode() != 200) {
            throw ExecStatus.refusal(answer.statusCode(), answer.body());
        }
        return ExecStatus.JSON
                .readTree(answer.body())
                .at("/spec/containers/0/name")
                .asText();
    }

    private static String url(Credential credential, String podPath) {
        return credential.server().replaceFirst("/+$", "") + podPath;
    }

    private HttpClient client(Credential credential) {
        String authority = credential.certificateAuthority();
        return clients.computeIfAbsent(credential.skipTls() ? "any" : Objects.toString(authority, "system"), key -> {
            var client =
                    HttpClient.newBuilder().connectTimeout(ExecSocket.TIMEOUT).version(HttpClient.Version.HTTP_1_1);
            if (credential.skipTls()) {
                client.sslContext(Pem.context(InsecureTrustManagerFactory.INSTANCE.getTrustManagers()));
            } else if (authority != null) {
                client.sslContext(Pem.context(
                        Pem.trusting(new String(Base64.getMimeDecoder().decode(authority), UTF_8))));
            }
            return client.build();
        });
    }
}
