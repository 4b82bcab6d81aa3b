package dev.podpool.request.http;

import static java.util.Objects.requireNonNullElse;

import dev.podpool.api.CommandOutput;
import dev.podpool.api.CredentialInfo;
import dev.podpool.api.GrantedNodeInfo;
import dev.podpool.api.NewCommand;
import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.commands.CommandEnd;
import dev.podpool.commands.CommandException;
import dev.podpool.commands.ExecChannel;
import dev.podpool.commands.Invocation;
import dev.podpool.commands.NodeEntrances;
import dev.podpool.commands.PodCommand;
import dev.podpool.commands.PodLocator;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.ApiViews;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.request.access.Caller;
import dev.podpool.request.limits.CallSlot;
import dev.podpool.request.limits.TenantLimits;
import io.micronaut.http.HttpStatus;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** What the calls about commands share. Each call blocks a thread of its own, which its caller's limit bounds. */
@Singleton
final class CommandAccess {
    @FunctionalInterface
    interface BlockingWork<A, T> {
        T run(A subject) throws InterruptedException, IOException;
    }

    private final ExecutorService threads = Executors.newCachedThreadPool(task -> new Thread(task, "command"));
    private final AllocatorLink link;
    private final NodeEntrances entrances;
    private final EntryCheck nodes;
    private final TenantLimits limits;

    CommandAccess(AllocatorLink link, SealingKey key, EntryCheck nodes, TenantLimits limits) {
        this.limits = limits;
        this.link = link;
        this.nodes = nodes;
        entrances = new NodeEntrances(link, key);
    }

    <T> CompletableFuture<T> call(
            Caller caller, String node, @Nullable String container, String id, BlockingWork<PodCommand, T> work) {
        return enter(caller, node, found -> work.run(command(locator(caller, found.getId(), container), id)));
    }

    CompletableFuture<GrantedNodeInfo> credential(Caller caller, String id) {
        return enter(caller, id, node -> {
            var open = entrances.credential(node.getId());
            Credential credential = open.credential();
            String requestId = String.valueOf(node.getRequestId());
            // A node may be held for longer than its request is known, or without one.
            GrantedNode granted = link.view().request(requestId).stream()
                    .flatMap(status -> status.getNodes().stream())
                    .filter(other -> other.getId().equals(node.getId()))
                    .findFirst()
                    .orElseGet(() -> GrantedNode.newBuilder()
                            .setId(node.getId())
                            .setLabel(node.getLabel())
                            .setKind(node.getKind())
                            .setSite(node.getSite())
                            .setNamespace(Objects.requireNonNull(node.getNamespace()))
                            .setPod(node.getPod())
                            .setContainer(node.getContainer())
                            .setShellType("")
                            .setPythonPath("")
                            .build());
            return ApiViews.grantedNode(
                    requestId,
                    granted,
                    new CredentialInfo(
                            credential.server(),
                            credential.certificateAuthority(),
                            credential.skipTls(),
                            credential.token(),
                            open.expiresAt(),
                            credential.tlsServerName(),
                            credential.proxyUrlWithoutPassword()));
        });
    }

    private <T> CompletableFuture<T> enter(Caller caller, String id, BlockingWork<Node, T> work) {
        return nodes.enterable(caller, id).thenCompose(node -> {
            Runnable leave = limits.occupy(caller, CallSlot.NODE_ENTRY, 1);
            var result = new CompletableFuture<T>();
            threads.execute(() -> {
                try {
                    result.complete(work.run(node));
                } catch (InterruptedException | IOException | RuntimeException e) {
                    result.completeExceptionally(problem(e));
                } finally {
                    leave.run();
                }
            });
            return result;
        });
    }

    private static PodCommand command(PodLocator pod, String id) {
        try {
            return new PodCommand(pod, id);
        } catch (IllegalArgumentException e) {
            throw ProblemException.invalid(String.valueOf(e.getMessage()));
        }
    }

    /** A call ends when its caller's token does. */
    private PodLocator locator(Caller caller, String id, @Nullable String container) {
        PodLocator pod = entrances.locator(id, container);
        return new PodLocator() {
            @Override
            public void check() {
                pod.check();
                if (!caller.isValid()) {
                    throw new CommandException(CommandException.Kind.UNREACHABLE, "the token is no longer valid");
                }
            }

            @Override
            public ExecChannel open(List<String> arguments, boolean terminal) throws IOException, InterruptedException {
                check();
                return pod.open(arguments, terminal);
            }
        };
    }

    private static RuntimeException problem(Exception failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof CommandException refused) {
            return new ProblemException(
                    switch (refused.kind()) {
                        case UNKNOWN -> HttpStatus.NOT_FOUND;
                        case REFUSED -> HttpStatus.CONFLICT;
                        case UNREACHABLE -> HttpStatus.SERVICE_UNAVAILABLE;
                    },
                    message);
        }
        return failure instanceof RuntimeException other
                ? other
                : new ProblemException(
                        HttpStatus.SERVICE_UNAVAILABLE,
                        failure instanceof IOException ? message : "the call was cut short; try again");
    }

    static Invocation invocation(NewCommand body) {
        Map<String, String> variables = requireNonNullElse(body.env(), Map.of());
        if (body.command() == null || body.command().stream().anyMatch(Objects::isNull)) {
            throw ProblemException.invalid("command must be a list of words, such as {\"command\": [\"ls\", \"-l\"]}");
        }
        if (variables.values().stream().anyMatch(Objects::isNull)) {
            throw ProblemException.invalid("the values of env must be strings");
        }
        try {
            return new Invocation(
                    body.command(),
                    variables,
                    body.workingDir(),
                    body.input(),
                    Boolean.TRUE.equals(body.openInput()),
                    seconds(body.timeoutSeconds()),
                    requireNonNullElse(seconds(body.graceSeconds()), Invocation.DEFAULT_GRACE));
        } catch (IllegalArgumentException e) {
            throw ProblemException.invalid(String.valueOf(e.getMessage()));
        }
    }

    static @Nullable Duration seconds(@Nullable Integer count) {
        if (count != null && count < 0) {
            throw ProblemException.invalid("a number of seconds must not be negative");
        }
        return count == null ? null : Duration.ofSeconds(count);
    }

    /** What a future's failure is about. */
    static Throwable cause(Throwable failure) {
        return failure instanceof CompletionException ? requireNonNullElse(failure.getCause(), failure) : failure;
    }

    static CommandOutput line(CommandEnd end) {
        return CommandOutput.ended(end.exitCode(), end.known(), end.reason());
    }

    @PreDestroy
    void close() {
        threads.shutdownNow();
    }
}
