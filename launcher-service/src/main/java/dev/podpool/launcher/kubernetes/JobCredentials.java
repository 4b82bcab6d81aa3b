package dev.podpool.launcher.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jwt.JWTParser;
import dev.podpool.client.Credential;
import dev.podpool.events.CredentialOrder;
import dev.podpool.events.Node;
import dev.podpool.events.NodeKind;
import dev.podpool.events.SealedCredential;
import dev.podpool.events.Site;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.kubernetes.Right;
import dev.podpool.launcher.drivers.SiteDriver;
import dev.podpool.launcher.manifests.AccessManifests;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.CallRefusal.Kind;
import dev.podpool.launcher.rules.NodePart;
import java.text.ParseException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes and revokes the credentials of jobs in one cluster. A token leaves this class only sealed. */
public final class JobCredentials {

    private static final String CURE =
            "Give it the role in deploy/rbac, or set shared-credentials on the provider, for a token that all jobs share";

    /** A shared token is read again this often, so that one which is rotated does not go out stale. */
    private static final long SHARED_SECONDS = 10;

    private record Purpose(String namespace, NodeKind kind) {}

    private record Shared(Credential credential, @Nullable Instant expiresAt, Instant readAt) {}

    private final ApiServer api;
    private final Contexts contexts;
    private final Map<Purpose, CompletableFuture<Void>> checks = new ConcurrentHashMap<>();
    private final Map<String, Shared> shared = new ConcurrentHashMap<>();

    public JobCredentials(ApiServer api, Contexts contexts) {
        this.api = api;
        this.contexts = contexts;
    }

    /** Fails, naming the rights that are missing, unless such nodes can have credentials of their own. */
    public CompletableFuture<Void> checkRights(Site site, NodeKind kind) {
        if (SiteDriver.of(site).rightsComeWithNamespace()) {
            // Whoever requests a project is its administrator.
            return completedFuture(null);
        }
        // Only a yes is remembered, so that new rights count at once.
        return checks.compute(
                purpose(site, kind),
                (purpose, last) -> last == null || last.isCompletedExceptionally() ? review(purpose) : last);
    }

    /** Fails if the node's order for a credential cannot be met, so that no pod is made in vain. */
    public CompletableFuture<Void> checkOrder(Node node) {
        CredentialOrder order = node.getCredentialOrder();
        return order == null || order.getSharedCredentials() != null
                ? completedFuture(null)
                : checkRights(node.getSite(), node.getKind());
    }

    /** Makes all of a credential but its token. */
    public CompletableFuture<Boolean> prepare(Node node, NodePart main) {
        var access = new AccessManifests(node, main.namespace(), main.uid());
        return checkRights(node.getSite(), node.getKind())
                .thenCompose(checked -> account(access).thenCombine(rights(access), (made, bound) -> true));
    }

    /** Takes two round trips: account and role, then token and binding. A node that is prepared needs the token alone. */
    public CompletableFuture<SealedCredential> grant(Node node, NodePart main, boolean prepared) {
        CredentialOrder order = requireNonNull(node.getCredentialOrder());
        String sharedContext = order.getSharedCredentials();
        if (sharedContext != null) {
            return api.run(() -> {
                Shared token = shared(sharedContext);
                return new SealedCredential(token.credential().sealTo(order.getKey()), token.expiresAt());
            });
        }
        var access = new AccessManifests(node, main.namespace(), main.uid());
        return checkOrder(node)
                .thenCompose(checked -> prepared && !node.getRequestEnded()
                        ? token(access, order)
                        : account(access)
                                .thenCompose(made -> token(access, order))
                                .thenCombine(rights(access), (credential, bound) -> credential))
                .exceptionally(failure -> {
                    CallRefusal refusal = CallRefusedException.refusal(failure);
                    if (refusal.code() == 403 && refusal.is(Kind.DENIED)) {
                        checks.remove(purpose(node.getSite(), node.getKind()));
                    }
                    throw new CallRefusedException(refusal);
                });
    }

    private CompletableFuture<Boolean> account(AccessManifests access) {
        return ensure(accounts(access.node()), access.account());
    }

    private CompletableFuture<Boolean> rights(AccessManifests access) {
        String rbac = "/apis/" + Right.RBAC + "/v1";
        String namespace = access.namespace();
        CompletableFuture<Boolean> role = access.node().getKind() == NodeKind.POD
                ? ensure(ApiServer.path(rbac, namespace, "roles"), access.role())
                : completedFuture(false);
        return role.thenCompose(made -> ensure(ApiServer.path(rbac, namespace, "rolebindings"), access.binding()));
    }

    private CompletableFuture<SealedCredential> token(AccessManifests access, CredentialOrder order) {
        return api.call("POST", accounts(access.node()) + "/" + access.accountName() + "/token", access.tokenRequest())
                .thenApply(answer -> {
                    Credential credential =
                            api.credential(answer.at("/status/token").asText());
                    return new SealedCredential(
                            credential.sealTo(order.getKey()),
                            Instant.parse(
                                    answer.at("/status/expirationTimestamp").asText()));
                });
    }

    private static String accounts(Node node) {
        return ApiServer.core(SiteDriver.namespaceOf(node), "serviceaccounts");
    }

    /** Ends the node's tokens now, where the garbage collector would take its time. */
    public CompletableFuture<Boolean> revoke(Node node) {
        CompletableFuture<Boolean> jobs = revokeJobs(node);
        return node.getRequestEnded() ? jobs.thenCombine(deleteAccount(node, true), Boolean::logicalOr) : jobs;
    }

    /** Ends the job's tokens, and leaves those of the hold. */
    public CompletableFuture<Boolean> revokeJobs(Node node) {
        return deleteAccount(node, false);
    }

    private CompletableFuture<Boolean> deleteAccount(Node node, boolean ofHold) {
        String path = accounts(node) + "/" + AccessManifests.accountName(node, ofHold);
        return api.callIfAllowed("DELETE", path, PartCalls.deleteOptions())
                .thenApply(deleted -> true)
                .exceptionally(failure -> {
                    // Without the right to delete accounts, none was made.
                    CallRefusedException.unless(failure, refusal -> refusal.code() == 404 || refusal.code() == 403);
                    return false;
                });
    }

    private CompletableFuture<Boolean> ensure(String path, JsonNode object) {
        return api.call("POST", path, object).thenApply(made -> true).exceptionally(failure -> {
            ApiServer.unlessExists(failure);
            return false;
        });
    }

    private static Purpose purpose(Site site, NodeKind kind) {
        return new Purpose(SiteDriver.of(site).sharesNamespace() ? site.getPool() : "", kind);
    }

    private CompletableFuture<Void> review(Purpose purpose) {
        List<CompletableFuture<Optional<Right>>> reviews = Right.forCredentials(purpose.kind()).stream()
                .map(right -> api.call(
                                "POST", Right.REVIEWS, ApiServer.JSON.valueToTree(right.review(purpose.namespace())))
                        .thenApply(answer -> Optional.of(right)
                                .filter(asked -> !answer.at("/status/allowed").asBoolean())))
                .toList();
        return PartCalls.all(reviews).thenAccept(answers -> {
            String missing = answers.stream()
                    .flatMap(Optional::stream)
                    .map(Right::toString)
                    .collect(Collectors.joining(", "));
            if (!missing.isEmpty()) {
                String where = purpose.namespace().isEmpty() ? "cluster-wide" : "in namespace " + purpose.namespace();
                throw new CallRefusedException(
                        Kind.INVALID,
                        "the account of context %s cannot make credentials for jobs. It lacks these rights %s: %s. %s"
                                .formatted(api.name(), where, missing, CURE));
            }
        });
    }

    private Shared shared(String context) {
        Instant now = Instant.now();
        return shared.compute(context, (name, last) -> {
            if (last != null && now.isBefore(last.readAt().plusSeconds(SHARED_SECONDS))) {
                return last;
            }
            Credential credential = contexts.loadNamed(name).credentialToShare();
            return new Shared(credential, expiry(credential.token()), now);
        });
    }

    private static @Nullable Instant expiry(String token) {
        try {
            return Optional.ofNullable(JWTParser.parse(token).getJWTClaimsSet())
                    .map(claims -> claims.getExpirationTime())
                    .map(date -> date.toInstant())
                    .orElse(null);
        } catch (ParseException opaque) {
            return null;
        }
    }
}
