package dev.podpool.reconciler.doctor;

import static dev.podpool.kubernetes.Right.all;
import static dev.podpool.kubernetes.Right.on;
import static java.util.stream.Collectors.joining;

import dev.podpool.client.Configs;
import dev.podpool.events.Driver;
import dev.podpool.events.NodeKind;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Template;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Contexts;
import dev.podpool.kubernetes.Finding;
import dev.podpool.kubernetes.Finding.Level;
import dev.podpool.kubernetes.Right;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** Whether a provider's account may launch nodes, follow their volumes, and make each one a credential of its own. */
record RightsCheck(Clusters clusters) implements ClusterCheck {
    private static final String PROJECTS = "project.openshift.io";

    /** The question that is put to one account. */
    private record RightsNeed(String subject, String purpose, List<Right> rights, Level ifMissing, String cure) {
        Finding ask(KubernetesClient account, String namespace) {
            String missing = rights.stream()
                    .distinct()
                    .filter(right -> !right.isHeldBy(account, namespace))
                    .map(Right::toString)
                    .collect(joining(", "));
            String where = namespace.isEmpty() ? "cluster-wide" : "in namespace " + namespace;
            return missing.isEmpty()
                    ? Finding.ok(subject, "has the rights to " + purpose)
                    : new Finding(
                            ifMissing, subject, "lacks rights " + where + " to " + purpose + ": " + missing, cure);
        }
    }

    @Override
    public void examine(ExaminedCluster target, Consumer<Finding> findings) {
        target.forEachPool((provider, pool) -> {
            try {
                examine(target, provider, pool, findings);
            } catch (KubernetesClientException e) {
                findings.accept(Finding.unchecked(target.subject(), "rights", "create selfsubjectaccessreviews", e));
            }
        });
    }

    private void examine(ExaminedCluster target, Provider provider, Pool pool, Consumer<Finding> findings) {
        Driver driver = provider.getDriver();
        String subject = ExaminedCluster.subject(provider, pool);
        String namespace = driver == Driver.OPENSHIFTPODS ? pool.getName() : "";
        String roles =
                "give the account the role in deploy/rbac/" + driver.name().toLowerCase(Locale.ROOT);
        String grant = roles + ".yaml";
        Consumer<RightsNeed> ask = need -> findings.accept(need.ask(target.client(), namespace));

        ask.accept(new RightsNeed(subject, "launch nodes", forLaunching(driver, pool), Level.PROBLEM, grant));
        if (driver == Driver.OPENSHIFT && pool.getNamespaceNodeSelector() != null) {
            var patch = on("", "namespaces", "patch");
            ask.accept(
                    new RightsNeed(subject, "set node selectors", patch, Level.PROBLEM, roles + "-node-selector.yaml"));
        }
        if (driver != Driver.OPENSHIFT
                && pool.getTemplates().stream()
                        .anyMatch(label -> label.getResources().containsKey("volumes"))) {
            ask.accept(new RightsNeed(subject, "follow volumes", forVolumes(driver), Level.WARNING, grant));
        }
        if (driver != Driver.OPENSHIFT && provider.getIsolation() != null) {
            var policies = on("networking.k8s.io", "networkpolicies", "create", "patch");
            ask.accept(new RightsNeed(
                    subject,
                    "keep tenants' pods apart",
                    policies,
                    Level.WARNING,
                    grant + ", or set isolate-tenants to false"));
        }
        if (keepsWarmNodes(target, pool)) {
            String cure = "give the account the role in deploy/rbac/cordons.yaml";
            var need = new RightsNeed(
                    subject, "see cordoned hosts", on("", "nodes", "list", "watch"), Level.WARNING, cure);
            findings.accept(need.ask(target.client(), ""));
            if (driver != Driver.OPENSHIFT) {
                var patch = pool.getTemplates().stream()
                        .flatMap(label ->
                                on("", label.getKind() == NodeKind.POD ? "pods" : "namespaces", "patch").stream())
                        .toList();
                ask.accept(new RightsNeed(subject, "mark warm nodes as used", patch, Level.WARNING, grant));
            }
        }
        // Every job of a door needs a credential; other requesters may do without.
        Level severity = Configs.hasDoor(target.config()) ? Level.PROBLEM : Level.WARNING;
        String shared = provider.getSharedCredentials();
        if (shared != null) {
            String cure = "grant them to the account of context " + shared;
            findings.accept(sharedCredentials(
                    shared,
                    new RightsNeed(subject, "run jobs with shared-credentials", Right.OF_JOBS, severity, cure),
                    namespace));
        } else if (driver != Driver.OPENSHIFT) {
            // On OpenShift, whoever requests a project becomes its admin.
            String cure = roles + "-credentials.yaml, or set the provider's shared-credentials";
            ask.accept(
                    new RightsNeed(subject, "make a credential for each node", forCredentials(pool), severity, cure));
        }
    }

    private Finding sharedCredentials(String context, RightsNeed need, String namespace) {
        String cure = "make shared-credentials name a kubeconfig context whose user has a token";
        try (KubernetesClient account = clusters.connect(context)) {
            new Contexts(clusters.settings()).loadNamed(context).credentialToShare();
            return need.ask(account, namespace);
        } catch (KubernetesClientException e) {
            return Finding.problem(need.subject(), "cannot use shared-credentials: " + Clusters.reason(e), cure);
        }
    }

    private static List<Right> forLaunching(Driver driver, Pool pool) {
        String[] manage = {"create", "get", "list", "watch", "delete"};
        return switch (driver) {
            case OPENSHIFTPODS -> on("", "pods", manage);
            case KUBERNETES ->
                all(
                        on("", "namespaces", manage),
                        offers(pool, NodeKind.POD) ? on("", "pods", manage) : on("", "pods", "list", "watch"));
            case OPENSHIFT -> all(on(PROJECTS, "projectrequests", "create"), on(PROJECTS, "projects", "list", "watch"));
        };
    }

    /** A node with a namespace of its own takes its claims along. */
    private static List<Right> forVolumes(Driver driver) {
        List<Right> events = on("", "events", "list", "watch");
        return driver == Driver.OPENSHIFTPODS ? all(on("", "persistentvolumeclaims", "list", "watch"), events) : events;
    }

    private static List<Right> forCredentials(Pool pool) {
        return pool.getTemplates().stream()
                .map(Template::getKind)
                .distinct()
                .flatMap(kind -> Right.forCredentials(kind).stream())
                .toList();
    }

    private static boolean keepsWarmNodes(ExaminedCluster target, Pool pool) {
        return target.config().getLabels().stream()
                .filter(label -> label.getMinReady() > 0)
                .anyMatch(label -> pool.getTemplates().stream()
                        .anyMatch(template -> template.getLabel().equals(label.getName())));
    }

    private static boolean offers(Pool pool, NodeKind kind) {
        return pool.getTemplates().stream().anyMatch(template -> template.getKind() == kind);
    }
}
