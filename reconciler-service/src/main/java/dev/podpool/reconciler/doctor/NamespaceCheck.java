package dev.podpool.reconciler.doctor;

import static dev.podpool.config.yaml.Remarks.quote;

import dev.podpool.config.NodeSelectors;
import dev.podpool.events.Driver;
import dev.podpool.kubernetes.Finding;
import dev.podpool.reconciler.namespaces.NamespaceSelectors;
import dev.podpool.reconciler.namespaces.SelectorAnnotation;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Whether each namespace exists, has the declared selector, and has that applied by the cluster. */
final class NamespaceCheck {
    private static final String RECONCILE =
            "bring this config into force; the reconciler's account must be able to get, create and patch namespaces";

    /** For a namespace's selector to show, any pod will do that the strictest Pod Security level admits. */
    private static final String PROBE = """
            {"securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
             "containers": [{"name": "probe", "image": "probe",
               "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}""";

    private NamespaceCheck() {}

    static void examine(ExaminedCluster target, Consumer<Finding> findings) {
        Map<String, String> declared = NamespaceSelectors.declared(target.config(), target.providers());
        Set<String> names = new TreeSet<>(declared.keySet());
        target.forEachPool((provider, pool) -> {
            if (provider.getDriver() == Driver.OPENSHIFTPODS) {
                names.add(pool.getName());
            } else if (provider.getDriver() == Driver.KUBERNETES && pool.getNamespaceNodeSelector() != null) {
                findings.accept(new Finding(
                        Finding.Level.UNCHECKED,
                        ExaminedCluster.subject(provider, pool),
                        "cannot check that the cluster applies its selector, as its namespaces are made per node",
                        "see that the API server has the PodNodeSelector admission plugin"));
            }
        });
        var honoured = SelectorAnnotation.honouredBy(target.client());
        for (String name : names) {
            String subject = "namespace " + name + " of " + target.subject();
            String selector = declared.get(name);
            Optional<Finding> finding;
            try {
                finding = inspect(
                        subject, target.client().namespaces().withName(name).get(), selector, honoured);
            } catch (KubernetesClientException e) {
                finding = Optional.of(Finding.unchecked(subject, "its annotations", "get namespaces", e));
            }
            finding.ifPresent(findings);
            if (selector != null
                    && finding.filter(found -> found.level() != Finding.Level.UNCHECKED)
                            .isEmpty()) {
                findings.accept(tryOut(subject, DryRun.of(target.client(), name, PROBE), selector, honoured));
            }
        }
    }

    static Optional<Finding> inspect(
            String subject, @Nullable Namespace namespace, @Nullable String selector, SelectorAnnotation honoured) {
        if (namespace == null) {
            return Optional.of(
                    selector == null
                            ? Finding.problem(
                                    subject, "does not exist", "create it, or give the pool a namespace-node-selector")
                            : Finding.warning(subject, "does not exist yet", RECONCILE));
        }
        Optional<String> found = honoured.on(namespace);
        if (selector != null && !found.equals(Optional.of(selector))) {
            String message = "%s is %s, not %s"
                    .formatted(honoured.key, found.map(text -> quote(text)).orElse("unset"), quote(selector));
            return Optional.of(Finding.warning(subject, message, RECONCILE));
        }
        boolean generic = SelectorAnnotation.KUBERNETES.on(namespace).isPresent();
        boolean openShifts = SelectorAnnotation.OPENSHIFT.on(namespace).isPresent();
        if (honoured == SelectorAnnotation.OPENSHIFT && openShifts && generic) {
            return Optional.of(Finding.warning(
                    subject,
                    "the cluster ignores " + honoured.key + ", because " + SelectorAnnotation.KUBERNETES.key
                            + " is set",
                    "remove " + SelectorAnnotation.KUBERNETES.key + " from the namespace"));
        }
        if (honoured == SelectorAnnotation.KUBERNETES && openShifts && !generic) {
            return Optional.of(Finding.warning(
                    subject,
                    "the cluster ignores " + SelectorAnnotation.OPENSHIFT.key + ", which only OpenShift knows",
                    "give the pool that value as its namespace-node-selector"));
        }
        return Optional.empty();
    }

    static Finding tryOut(String subject, DryRun probe, String selector, SelectorAnnotation honoured) {
        if (probe.verdict() != DryRun.Admission.ADMITTED) {
            return new Finding(
                    Finding.Level.UNCHECKED,
                    subject,
                    "cannot check that its selector is applied: " + probe.reason(),
                    "compare the selectors that podpool doctor prints for its labels");
        }
        var wanted = NodeSelectors.parse(selector);
        String imposed = NodeSelectors.format(probe.selector());
        if (!probe.selector().entrySet().containsAll(wanted.entrySet())) {
            return Finding.problem(
                    subject,
                    "the cluster ignores %s: pods get %s, not %s"
                            .formatted(honoured.key, quote(imposed), quote(selector)),
                    "enable the API server's PodNodeSelector admission plugin, or use the labels' node-selector");
        }
        if (!imposed.equals(selector)) {
            return Finding.warning(
                    subject,
                    "pods get %s, not just %s".formatted(quote(imposed), quote(selector)),
                    "look for an admission webhook or policy that adds to node selectors");
        }
        return Finding.ok(subject, selector.isEmpty() ? "opted out of the default selector" : "selects " + selector);
    }
}
