package dev.podpool.kubernetes;

import static dev.podpool.kubernetes.KubeconfigPart.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.nimbusds.jwt.JWTParser;
import dev.podpool.kubernetes.Contexts.Unusable;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import okhttp3.Credentials;
import okhttp3.FormBody;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.Response;
import org.slf4j.LoggerFactory;

/** A kubeconfig's {@code auth-provider}. The only one that kubectl still has is {@code oidc}. */
record OidcProvider(KubeconfigPart user, Map<String, String> environment) implements Supplier<ClusterLogin> {
    private static final String CONFIG = "/auth-provider/config";
    private static final Duration MARGIN = Duration.ofSeconds(10);
    private static final Duration LIMIT = Duration.ofSeconds(15);

    @Override
    public ClusterLogin get() {
        if (!user.child("/auth-provider").text("name").equals(Optional.of("oidc"))) {
            throw user.fault("has an auth-provider that kubectl has dropped; use your cloud's credential plugin");
        }
        KubeconfigPart config = user.child(CONFIG);
        return config.text("id-token")
                .map(this::login)
                .filter(login -> login.expiry().isAfter(Instant.now()))
                .orElseGet(() -> login(refresh(config)));
    }

    private ClusterLogin login(String token) {
        try {
            Date expiry = JWTParser.parse(token).getJWTClaimsSet().getExpirationTime();
            return new ClusterLogin(
                    Optional.of(token),
                    Optional.empty(),
                    expiry == null ? Instant.MAX : expiry.toInstant().minus(MARGIN));
        } catch (ParseException e) {
            throw user.fault("has an id-token that is not a JWT");
        }
    }

    private String refresh(KubeconfigPart config) {
        String refreshToken = config.text("refresh-token")
                .orElseThrow(() -> user.fault("has no valid id-token, and no refresh-token to get one with"));
        String issuer = config.text("idp-issuer-url").orElse("").replaceFirst("/$", "");
        String id = config.text("client-id").orElse("");
        Optional<String> secret = config.text("client-secret");
        try {
            var discovery = new Request.Builder().url(issuer + "/.well-known/openid-configuration");
            var request = new Request.Builder()
                    .url(call(config, discovery).path("token_endpoint").asText());
            var form = new FormBody.Builder().add("grant_type", "refresh_token").add("refresh_token", refreshToken);
            secret.ifPresentOrElse(
                    password -> request.header(
                            "Authorization",
                            Credentials.basic(URLEncoder.encode(id, UTF_8), URLEncoder.encode(password, UTF_8))),
                    () -> form.add("client_id", id));
            JsonNode answer = call(config, request.post(form.build()));
            if (!answer.hasNonNull("id_token")) {
                throw new IOException("it gave no id_token");
            }
            String token = answer.path("id_token").asText();
            save(token, answer.path("refresh_token").asText(refreshToken));
            return token;
        } catch (IOException | IllegalArgumentException e) {
            throw new Unusable("cannot get an id-token for user '%s' from '%s': %s"
                    .formatted(user.name(), issuer, Clusters.reason(e)));
        }
    }

    private JsonNode call(KubeconfigPart config, Request.Builder builder) throws IOException {
        Request request = builder.build();
        var tls = new ClusterTls(config.pem("idp-certificate-authority"), false, Optional.empty(), Optional.empty());
        var http = new OkHttpClient.Builder()
                .callTimeout(LIMIT)
                .addInterceptor(chain -> tls.forCalls().apply(chain).proceed(chain.request()));
        ClusterProxy.choose(request.url(), Optional.empty(), environment).ifPresent(proxy -> proxy.applyTo(http, tls));
        try (Response response = http.build().newCall(request).execute()) {
            if (!response.isSuccessful()) {
                throw new IOException("it answered with HTTP status " + response.code());
            }
            return JSON.readTree(response.body().string());
        }
    }

    /** A provider may take each refresh token only once, so the new one goes into the file, as kubectl puts it there. */
    private void save(String idToken, String refreshToken) {
        JsonNode file = KubeconfigPart.read(user.file()).fields();
        for (JsonNode entry : file.path("users")) {
            if (entry.path("name").asText().equals(user.name())
                    && entry.path("user").at(CONFIG) instanceof ObjectNode config) {
                config.put("id-token", idToken).put("refresh-token", refreshToken);
            }
        }
        try {
            Files.writeString(user.file(), new KubernetesSerialization().asYaml(file));
        } catch (IOException e) {
            LoggerFactory.getLogger(OidcProvider.class)
                    .warn("Cannot save the new refresh-token in {}, so the next refresh may fail", user.file());
        }
    }

    /** The environment is left out, since it may hold secrets. */
    @Override
    public String toString() {
        return user.name();
    }
}
