package dev.podpool.operator;

import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Right;
import dev.podpool.operator.parts.OperatorImages;
import dev.podpool.operator.reconcile.ZuulReconciler;
import dev.podpool.operator.resource.Zuul;
import dev.podpool.runtime.Role;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceSettings;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfig;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micronaut.context.annotation.Requires;
import io.micronaut.core.annotation.Creator;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the reconciler for as long as this process holds the lease. The SDK's own election is not used: on losing the
 * lease it either ends the JVM, which in {@code standalone} also serves pods, or goes on reconciling.
 */
@Singleton
@Requires(env = Role.OPERATOR)
public final class ZuulOperator implements Service {
    public static final int PORT = 8008;

    private static final Logger LOG = LoggerFactory.getLogger(ZuulOperator.class);
    private static final String LEASE = "podpool-operator";
    private static final Duration LEASE_TIME = Duration.ofSeconds(15);
    private static final Duration RENEW_DEADLINE = Duration.ofSeconds(10);
    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final int THREADS = 8;

    private final KubernetesClient client;
    private final OperatorImages images;
    private final Set<String> namespaces;
    private final MeterRegistry metrics;
    private final String leaseNamespace;
    private final String identity;
    private final Thread thread = new Thread(this::run, "operator");
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private volatile boolean ready;
    private volatile boolean leading;

    private ZuulOperator(ServiceSettings settings, OperatorSettings own, MeterRegistry metrics) {
        this.client = new Clusters(settings).connect(Clusters.CURRENT);
        this.leaseNamespace =
                own.operatorLeaseNamespace().orElse(Objects.requireNonNullElse(client.getNamespace(), "default"));
        this.images = own.images();
        this.namespaces = Arrays.stream(own.operatorNamespaces().orElse("").split("[,\\s]+"))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toSet());
        this.metrics = metrics;
        this.identity = settings.get("HOSTNAME").orElse("podpool") + "-" + UUID.randomUUID();
        Gauge.builder("podpool.operator.leader", () -> leading ? 1 : 0)
                .description("1 while this process reconciles")
                .register(metrics);
    }

    public static ZuulOperator start(ServiceSettings settings, MeterRegistry metrics) {
        return start(settings, settings.as(OperatorSettings.class), metrics);
    }

    @Creator
    static ZuulOperator start(ServiceSettings settings, OperatorSettings own, MeterRegistry metrics) {
        var operator = new ZuulOperator(settings, own, metrics);
        operator.thread.start();
        return operator;
    }

    private void run() {
        String lastFailure = "";
        while (!closed.isDone()) {
            try {
                checkAccess();
                serveOneTerm();
                lastFailure = "";
            } catch (RuntimeException e) {
                if (!e.toString().equals(lastFailure)) {
                    LOG.error("The Zuul operator cannot run, and will try again: {}", Clusters.reason(e));
                    LOG.debug("The failure in full", e);
                }
                lastFailure = e.toString();
                closed.copy()
                        .completeOnTimeout(null, RETRY.toSeconds(), SECONDS)
                        .join();
            }
        }
    }

    /** The rights are checked first, because the leader elector would retry a refusal without logging it. */
    private void checkAccess() {
        var zuuls = client.resources(Zuul.class);
        try {
            namespaces.stream()
                    .findAny()
                    .ifPresentOrElse(name -> zuuls.inNamespace(name).list(), () -> zuuls.inAnyNamespace()
                            .list());
        } catch (KubernetesClientException e) {
            throw e.getCode() == HTTP_NOT_FOUND
                    ? new IllegalStateException("the cluster has no Zuul resource; apply deploy/crds/zuuls.yaml")
                    : e;
        }
        if (!new Right("watch", "", "pods", "")
                .isHeldBy(client, namespaces.stream().findAny().orElse(""))) {
            throw new IllegalStateException("its account may not watch pods; apply deploy/operator/rbac.yaml");
        }
        client.leases().inNamespace(leaseNamespace).withName(LEASE).get();
    }

    private void serveOneTerm() {
        var won = new CompletableFuture<Void>();
        var lost = new CompletableFuture<Void>();
        var callbacks = new LeaderCallbacks(() -> won.complete(null), () -> lost.complete(null), leader -> {
            if (!identity.equals(leader)) {
                ready = true;
            }
        });
        var lock = new LeaseLock(leaseNamespace, LEASE, identity);
        var elector = client.leaderElector()
                .withConfig(new LeaderElectionConfig(lock, LEASE_TIME, RENEW_DEADLINE, RETRY, callbacks, false, LEASE))
                .build();
        CompletableFuture<?> election = elector.start();
        try {
            CompletableFuture.anyOf(won, election, closed).join();
            if (won.isDone() && !closed.isDone()) {
                reconcileUntil(CompletableFuture.anyOf(lost, election, closed));
            }
        } finally {
            election.cancel(false);
            if (won.isDone()) {
                elector.release();
            }
        }
    }

    private void reconcileUntil(CompletableFuture<?> end) {
        var sdk = new Operator(settings -> settings.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withConcurrentReconciliationThreads(THREADS)
                .withReconciliationTerminationTimeout(RETRY)
                // The SDK's own handler ends the JVM.
                .withInformerStoppedHandler((informer, failure) -> {
                    if (failure != null) {
                        end.completeExceptionally(failure);
                    }
                }));
        sdk.register(new ZuulReconciler(client, images, metrics), this::configure);
        try {
            sdk.start();
            LOG.info("The Zuul operator serves {}", namespaces.isEmpty() ? "all namespaces" : namespaces);
            leading = true;
            ready = true;
            end.join();
        } finally {
            leading = false;
            sdk.stop();
        }
    }

    private void configure(ControllerConfigurationOverrider<?> controller) {
        controller.withRetry(
                new GenericRetry().withoutMaxAttempts().setInitialInterval(500).setMaxInterval(30_000));
        if (!namespaces.isEmpty()) {
            controller.settingNamespaces(namespaces);
        }
    }

    /** It is ready from when it first leads or sees another lead. A later outage of the cluster does not count. */
    @Override
    public boolean ready() {
        return ready;
    }

    @Override
    public boolean healthy() {
        return thread.isAlive();
    }

    @Override
    @PreDestroy
    public void close() {
        closed.complete(null);
        try {
            thread.join(LEASE_TIME.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        client.close();
    }
}
