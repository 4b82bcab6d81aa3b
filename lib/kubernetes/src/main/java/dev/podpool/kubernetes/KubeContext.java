package dev.podpool.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.client.Credential;
import dev.podpool.kubernetes.Contexts.Unusable;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.okhttp.OkHttpClientFactory;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import okhttp3.Credentials;
import okhttp3.Headers;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;

/** One context of a kubeconfig, as it was when the files were read: a server, the way to it, and who calls it. */
public final class KubeContext {
    /** A connection that misses an answer to a ping is given up, so no watch stays deaf for more than twice this. */
    private static final long PING_MILLIS = 10_000;

    final KubeconfigPart cluster;
    final KubeconfigPart user;

    private final String name;
    private final Optional<String> namespace;
    private final Contexts source;
    private final HttpUrl url;

    KubeContext(String name, KubeconfigPart cluster, KubeconfigPart user, Optional<String> namespace, Contexts source) {
        this.name = name;
        this.cluster = cluster;
        this.user = user;
        this.namespace = namespace;
        this.source = source;
        this.url = Optional.ofNullable(HttpUrl.parse(server()))
                .orElseThrow(() -> cluster.fault("has a server that is not a URL such as https://api.example:6443"));
    }

    /** The name is empty for a pod's own account. */
    public String name() {
        return name;
    }

    public String userName() {
        return user.name();
    }

    /** The server's URL, with no slash at its end. As for kubectl, one without a scheme is plain HTTP. */
    public String server() {
        String server = cluster.text("server").orElse("").strip().replaceAll("/+$", "");
        return server.contains("://") ? server : "http://" + server;
    }

    /** The cluster's CA in PEM form. Without one, the system's authorities are trusted. */
    Optional<String> certificateAuthority() {
        return cluster.pem("certificate-authority");
    }

    private boolean skipsTls() {
        return cluster.flag("insecure-skip-tls-verify");
    }

    /** The name that the server's certificate has, if that is not the host of its URL. */
    private Optional<String> tlsServerName() {
        return cluster.text("tls-server-name");
    }

    /** The kubeconfig's own {@code proxy-url}, which may hold a password. */
    private Optional<String> proxyUrl() {
        return cluster.text("proxy-url");
    }

    /** The way to this context's server, for whoever has this token. */
    public Credential credential(String token) {
        return new Credential(
                server(),
                certificateAuthority()
                        .map(pem -> Base64.getEncoder().encodeToString(pem.getBytes(UTF_8)))
                        .orElse(null),
                skipsTls(),
                token,
                tlsServerName().orElse(null),
                proxyUrl().orElse(null));
    }

    /** What jobs get under {@code shared-credentials}. */
    public Credential credentialToShare() {
        if (user.text("as").isPresent()) {
            throw user.fault("acts as another user, so its token has other rights than the context and is not shared");
        }
        return credential(login().token().orElseThrow(() -> user.fault("has no token to share")));
    }

    /** Gets the credentials, and returns a new client for the caller to close. It throws {@link Unusable}. */
    public KubernetesClient connect(Consumer<Config> tuning, KubernetesSerialization serialization) {
        var calls = new ContextInterceptor(this);
        Optional<ClusterProxy> proxy = ClusterProxy.choose(url, proxyUrl(), environment());
        Config config = Config.empty();
        config.setMasterUrl(server() + "/");
        config.setNamespace(namespace.orElse(null));
        config.setWebsocketPingInterval(PING_MILLIS);
        tuning.accept(config);
        return new KubernetesClientBuilder()
                .withConfig(config)
                .withKubernetesSerialization(serialization)
                .withHttpClientFactory(new OkHttpClientFactory() {
                    @Override
                    protected OkHttpClient.Builder newOkHttpClientBuilder() {
                        OkHttpClient.Builder http =
                                super.newOkHttpClientBuilder().addInterceptor(calls);
                        proxy.ifPresent(chosen -> chosen.applyTo(http, tls(ClusterLogin.NONE)));
                        return http;
                    }
                })
                .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor(TokenRefreshInterceptor.NAME, null))
                .build();
    }

    Map<String, String> environment() {
        return source.settings().environment();
    }

    KubeContext reloaded() {
        return source.load(name.isEmpty() ? null : name);
    }

    ClusterTls tls(ClusterLogin login) {
        return new ClusterTls(certificateAuthority(), skipsTls(), tlsServerName(), login.certificate());
    }

    /** A plugin or an identity provider is asked only if the user has no credentials of its own, as by kubectl. */
    Optional<LoginCache> issuer() {
        boolean token = user.text("token").or(() -> user.text("tokenFile")).isPresent();
        if (token || user.text("username").isPresent() || !takesCredentials()) {
            return Optional.empty();
        }
        if (user.fields().hasNonNull("auth-provider")) {
            return Optional.of(LoginCache.of(new OidcProvider(user, environment())));
        }
        return user.fields().hasNonNull("exec") && certificate().isEmpty()
                ? Optional.of(LoginCache.of(CredentialPlugin.of(this)))
                : Optional.empty();
    }

    /** Reads the user's files, or asks its issuer. */
    ClusterLogin login() {
        if (!takesCredentials()) {
            return ClusterLogin.NONE;
        }
        ClusterLogin issued = issuer().map(LoginCache::get).orElse(ClusterLogin.NONE);
        return new ClusterLogin(
                issued.token().or(this::ownToken), issued.certificate().or(this::certificate), issued.expiry());
    }

    /** kubectl sends credentials only over TLS. A relay on this machine gets them too, since no network carries them. */
    private boolean takesCredentials() {
        return url.isHttps()
                || (ClusterProxy.isLoopback(url.host()) && proxyUrl().isEmpty());
    }

    private Optional<String> ownToken() {
        try {
            return user.contents("tokenFile").or(() -> user.text("token"));
        } catch (Unusable unreadable) {
            return Optional.of(user.text("token").orElseThrow(() -> unreadable));
        }
    }

    private Optional<String> certificate() {
        return user.pem("client-certificate")
                .map(chain -> chain + "\n"
                        + user.pem("client-key").orElseThrow(() -> user.fault("has a certificate but no client-key")));
    }

    Headers headers(ClusterLogin login) {
        var headers = new Headers.Builder();
        login.token()
                .map(token -> "Bearer " + token)
                .or(() -> user.text("username")
                        .filter(any -> takesCredentials())
                        .map(username -> Credentials.basic(
                                username, user.text("password").orElse(""), UTF_8)))
                .ifPresent(value -> headers.add("Authorization", value));
        if (cluster.flag("disable-compression")) {
            headers.add("Accept-Encoding", "identity");
        }
        JsonNode groups = user.fields().path("as-groups");
        JsonNode extra = user.fields().path("as-user-extra");
        if (user.text("as").isEmpty() && (user.text("as-uid").isPresent() || !groups.isEmpty() || !extra.isEmpty())) {
            throw user.fault("has as-uid, as-groups or as-user-extra, which need 'as' beside them");
        }
        user.text("as").ifPresent(value -> add(headers, "Impersonate-User", value));
        user.text("as-uid").ifPresent(value -> add(headers, "Impersonate-Uid", value));
        groups.forEach(group -> add(headers, "Impersonate-Group", group.asText()));
        for (var entry : extra.properties()) {
            String key = URLEncoder.encode(entry.getKey(), UTF_8).replace("+", "%20");
            entry.getValue().forEach(value -> add(headers, "Impersonate-Extra-" + key, value.asText()));
        }
        return headers.build();
    }

    private void add(Headers.Builder headers, String header, String value) {
        if (value.isEmpty() || value.chars().anyMatch(Character::isISOControl)) {
            throw user.fault("acts as a user or group whose name is empty or has a line break");
        }
        headers.addUnsafeNonAscii(header, value);
    }
}
