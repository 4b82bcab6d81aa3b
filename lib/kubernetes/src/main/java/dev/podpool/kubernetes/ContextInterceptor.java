package dev.podpool.kubernetes;

import dev.podpool.kubernetes.Contexts.Unusable;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.Request;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each call and watch of a client its context's identity and TLS settings. It reads the kubeconfig again once a
 * minute and when the server answers 401. A call whose credentials cannot be had fails, and is never sent without them.
 */
final class ContextInterceptor implements Interceptor {
    private static final Logger LOG = LoggerFactory.getLogger(ContextInterceptor.class);
    private static final Duration FRESH = Duration.ofMinutes(1);

    /** @param sockets sets up a call's TLS. A new one comes with new connections, so an old certificate is let go. */
    private record Prepared(
            KubeContext context,
            ClusterLogin login,
            Headers headers,
            ClusterTls tls,
            UnaryOperator<Chain> sockets,
            Instant staleAt) {}

    private Prepared prepared;

    ContextInterceptor(KubeContext context) {
        prepared = prepare(context, null);
    }

    @Override
    public Response intercept(Chain chain) throws IOException {
        Prepared first = current(null);
        Response response = send(chain, first);
        if (response.code() != HttpURLConnection.HTTP_UNAUTHORIZED) {
            return response;
        }
        Prepared second;
        try {
            second = current(first);
        } catch (IOException e) {
            response.close();
            throw e;
        }
        if (second.headers().equals(first.headers()) && second.tls().equals(first.tls())) {
            return response;
        }
        response.close();
        return send(chain, second);
    }

    private static Response send(Chain chain, Prepared with) throws IOException {
        Request request = chain.request();
        Headers headers = request.headers().newBuilder().addAll(with.headers()).build();
        return with.sockets()
                .apply(chain)
                .proceed(request.newBuilder().headers(headers).build());
    }

    /** OkHttp passes only an {@code IOException} on to the caller, so that carries the reason as its cause. */
    private synchronized Prepared current(@Nullable Prepared refused) throws IOException {
        try {
            if (prepared.equals(refused)) {
                prepared.context().issuer().ifPresent(issuer -> issuer.refused(prepared.login()));
            } else if (Instant.now().isBefore(prepared.staleAt())) {
                return prepared;
            }
            prepared = prepare(reread(prepared.context()), prepared);
            return prepared;
        } catch (Unusable e) {
            if (refused == null && Instant.now().isBefore(prepared.login().expiry())) {
                LOG.debug("Keeping the present credentials: {}", e.getMessage());
                return prepared;
            }
            throw new IOException(e.getMessage(), e);
        }
    }

    /** The old context stays while its file is half written, or names a server to which this client does not talk. */
    private static KubeContext reread(KubeContext old) {
        try {
            KubeContext newest = old.reloaded();
            return newest.server().equals(old.server()) ? newest : old;
        } catch (Unusable e) {
            LOG.debug("Keeping the present context: {}", e.getMessage());
            return old;
        }
    }

    private static Prepared prepare(KubeContext context, @Nullable Prepared before) {
        ClusterLogin login = context.login();
        ClusterTls tls = context.tls(login);
        Instant soon = Instant.now().plus(FRESH);
        return new Prepared(
                context,
                login,
                context.headers(login),
                tls,
                before != null && before.tls().equals(tls) ? before.sockets() : tls.forCalls(),
                soon.isBefore(login.expiry()) ? soon : login.expiry());
    }
}
