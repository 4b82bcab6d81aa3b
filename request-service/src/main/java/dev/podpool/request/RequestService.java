package dev.podpool.request;

import dev.podpool.client.SealingKey;
import dev.podpool.door.Doors;
import dev.podpool.request.access.JwtCallers;
import dev.podpool.request.access.StaticTokens;
import dev.podpool.request.http.HttpApi;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceContext;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.URI;
import java.util.List;

/** The allocator, the HTTP API and the doors. Run as many as you like; they share one folder of secrets. */
public final class RequestService implements Service {
    private final ServiceContext context;

    private RequestService(ServiceContext context) {
        this.context = context;
    }

    public static RequestService start(ServiceSettings settings, PrometheusMeterRegistry metrics) {
        return new RequestService(
                prepare(settings, metrics, List.of(Role.REQUEST)).start());
    }

    /** Makes the context of a process that has the request service among its roles. This needs no Kafka. */
    public static ServiceContext prepare(
            ServiceSettings settings, PrometheusMeterRegistry metrics, List<String> roles) {
        // A door may have settings for Netty, which reads them once.
        var unused = Doors.installed();
        var own = settings.as(RequestSettings.class);
        var properties = HttpApi.properties(own.tlsCert(), own.tlsKey());
        return new ServiceContext(settings, metrics, HttpApi.DEFAULT_PORT, properties, roles)
                .make(StaticTokens.class, JwtCallers.class, SealingKey.class);
    }

    public URI url() {
        return context.url();
    }

    @Override
    public boolean ready() {
        return context.ready();
    }

    @Override
    public boolean healthy() {
        return context.healthy();
    }

    @Override
    public void close() {
        context.close();
    }
}
