package dev.podpool.commands;

import dev.podpool.api.EnumNames;
import dev.podpool.client.Credential;
import dev.podpool.client.SealingKey;
import dev.podpool.commands.CommandException.Kind;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.View;
import dev.podpool.events.CredentialAsked;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.NodeState;
import dev.podpool.events.SealedCredential;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the way into nodes that are in use or held. Its callers decide who may enter. */
public final class NodeEntrances {
    private static final Duration RENEW_BEFORE = Duration.ofMinutes(5);

    private final Object answers = new Object();
    private final ApiServers servers = new ApiServers();
    private final AllocatorLink link;
    private final String publicKey;
    private final Function<SealedCredential, Credential> unseal;

    public NodeEntrances(AllocatorLink link, SealingKey key) {
        this(link, key.publicKey(), key::open);
    }

    /** @param unseal opens what is sealed to the key, and throws an {@code IllegalArgumentException} for all else */
    public NodeEntrances(AllocatorLink link, String publicKey, Function<SealedCredential, Credential> unseal) {
        this.link = link;
        this.publicKey = publicKey;
        this.unseal = unseal;
        link.view().observe(new View.Observer() {
            @Override
            public void nodeChanged(@Nullable Node before, Node after) {
                if (before != null && before.getCredentialOrder() != null) {
                    synchronized (answers) {
                        answers.notifyAll();
                    }
                }
            }
        });
    }

    /** The way into the job's container. */
    public PodLocator locator(String nodeId) {
        return locator(nodeId, null);
    }

    public PodLocator locator(String nodeId, @Nullable String container) {
        return new NodeLocator(nodeId, container);
    }

    private Optional<GrantedNode> granted(String nodeId, @Nullable String requestId) {
        return Optional.ofNullable(requestId).flatMap(link.view()::request).stream()
                .flatMap(request -> request.getNodes().stream())
                .filter(granted -> granted.getId().equals(nodeId))
                .findFirst();
    }

    /** A credential that is opened, with the expiry that the cluster granted. */
    public record OpenCredential(
            Credential credential, @Nullable Instant expiresAt) {}

    /** Gives the credential at hand, or has the launcher issue one if that is another's, has ended or soon will. */
    public OpenCredential credential(String nodeId) throws IOException, InterruptedException {
        Node node = link.view().node(nodeId).orElseThrow(() -> notHandedOut(nodeId));
        Instant soon = Instant.now().plus(RENEW_BEFORE);
        Optional<OpenCredential> lasting = atHand(node)
                .filter(open -> open.expiresAt() == null || open.expiresAt().isAfter(soon))
                .findFirst();
        return lasting.isPresent() ? lasting.get() : issue(nodeId);
    }

    private Stream<OpenCredential> atHand(Node node) {
        Optional<SealedCredential> jobs = granted(node.getId(), node.getRequestId())
                .filter(granted -> !node.getRequestEnded())
                .map(GrantedNode::getCredential);
        return Stream.concat(Stream.ofNullable(node.getCredential()), jobs.stream())
                .flatMap(closed -> {
                    try {
                        return Stream.of(new OpenCredential(unseal.apply(closed), closed.getExpiresAt()));
                    } catch (IllegalArgumentException sealedToAnother) {
                        return Stream.empty();
                    }
                });
    }

    private OpenCredential issue(String nodeId) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + ExecSocket.TIMEOUT.toNanos();
        try {
            link.send(new CredentialAsked(nodeId, publicKey))
                    .thenCompose(reply -> link.current())
                    .get(ExecSocket.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("Kafka or the allocator did not answer in time", e);
        }
        Node node = awaitAnswer(nodeId, deadline);
        if (node.getCredential() == null && !node.getReason().isEmpty()) {
            throw new CommandException(Kind.REFUSED, "node " + nodeId + " can get no credential: " + node.getReason());
        }
        return atHand(node).findFirst().orElseThrow(() -> new IOException("another caller got the new credential"));
    }

    private Node awaitAnswer(String nodeId, long deadline) throws IOException, InterruptedException {
        synchronized (answers) {
            while (true) {
                Node node = link.view()
                        .node(nodeId)
                        .filter(NodeEntrances::isHandedOut)
                        .orElseThrow(() -> notHandedOut(nodeId));
                long left = deadline - System.nanoTime();
                if (node.getCredentialOrder() == null) {
                    return node;
                } else if (left <= 0) {
                    throw new IOException("the launcher has not issued a credential in time");
                }
                TimeUnit.NANOSECONDS.timedWait(answers, left);
            }
        }
    }

    private static CommandException notHandedOut(String nodeId) {
        return new CommandException(Kind.REFUSED, "node " + nodeId + " is neither in use nor held");
    }

    private final class NodeLocator implements PodLocator {
        private final String nodeId;
        private volatile @Nullable String container;
        private volatile @Nullable String requestId;

        NodeLocator(String nodeId, @Nullable String container) {
            this.nodeId = nodeId;
            this.container = container;
        }

        @Override
        public void check() {
            Node node = link.view().node(nodeId).orElse(null);
            requestId = node == null ? requestId : node.getRequestId();
            if (node == null || node.getState() == NodeState.DELETING) {
                String why = granted(nodeId, requestId)
                        .map(GrantedNode::getLost)
                        .orElse(node == null ? "it was deleted" : node.getReason());
                throw new CommandException(Kind.REFUSED, "node " + nodeId + " is gone: " + why);
            }
            if (node.getKind() != NodeKind.POD) {
                throw new CommandException(
                        Kind.REFUSED,
                        "node %s is a %s and has no pod; see 'podpool kubeconfig'"
                                .formatted(nodeId, EnumNames.of(node.getKind())));
            }
        }

        @Override
        public ExecChannel open(List<String> arguments, boolean terminal) throws IOException, InterruptedException {
            Node node = handedOut();
            Credential credential = credential(nodeId).credential();
            String path = "/api/v1/namespaces/" + node.getNamespace() + "/pods/" + node.getPod();
            String name = container == null ? node.getContainer() : container;
            if (name == null) {
                // Release 0.1.0 did not record the container.
                name = servers.firstContainer(credential, path);
                container = name;
            }
            return servers.exec(credential, path, name, arguments, terminal);
        }

        /** A caller may have heard of the hand-over before the view has. */
        private Node handedOut() throws IOException {
            if (link.view().node(nodeId).filter(NodeEntrances::isHandedOut).isEmpty()
                    && link.current().handle((view, failure) -> failure != null).join()) {
                throw new IOException("Kafka did not answer in time");
            }
            check();
            return link.view().node(nodeId).filter(NodeEntrances::isHandedOut).orElseThrow(() -> notHandedOut(nodeId));
        }
    }

    private static boolean isHandedOut(Node node) {
        return node.getState() == NodeState.IN_USE || node.getState() == NodeState.HELD;
    }
}
