package dev.podpool.reconciler.doctor;

import static dev.podpool.config.NodeSelectors.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.config.NodeSelectors;
import dev.podpool.events.Driver;
import dev.podpool.events.NodeKind;
import dev.podpool.events.Pool;
import dev.podpool.events.Provider;
import dev.podpool.events.Template;
import dev.podpool.kubernetes.AdmissionFix;
import dev.podpool.kubernetes.Finding;
import dev.podpool.kubernetes.Finding.Level;
import dev.podpool.reconciler.doctor.DryRun.Admission;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Whether each label's pod is admitted, which selector it ends up with, and whether a node matches that. */
final class PodCheck {
    private final ExaminedCluster target;
    private final Consumer<Finding> findings;
    private final Map<Map<String, String>, Optional<List<Node>>> matches = new HashMap<>();

    private PodCheck(ExaminedCluster target, Consumer<Finding> findings) {
        this.target = target;
        this.findings = findings;
    }

    static void examine(ExaminedCluster target, Consumer<Finding> findings) {
        target.forEachPool(new PodCheck(target, findings)::pool);
    }

    private void pool(Provider provider, Pool pool) {
        for (Template template : pool.getTemplates()) {
            if (template.getKind() != NodeKind.POD) {
                continue;
            }
            boolean standIn = provider.getDriver() != Driver.OPENSHIFTPODS;
            DryRun run = standIn ? inStandIn(pool, template) : run(pool.getName(), template, true);
            if (run.verdict() == Admission.NOT_TRIED) {
                findings.accept(new Finding(
                        Level.UNCHECKED,
                        ExaminedCluster.subject(provider, pool),
                        "cannot try its pods: " + run.reason(),
                        "run podpool doctor when the namespace exists, with an account that may create pods there"));
                return;
            }
            findings.accept(judge(ExaminedCluster.subject(provider, pool, template), run, pool, template, standIn));
        }
    }

    /** A node's own namespace does not exist yet. The context's stands in, and a declared selector is added by hand. */
    private DryRun inStandIn(Pool pool, Template template) {
        String declared = pool.getNamespaceNodeSelector();
        DryRun run = run(standInNamespace(), template, declared == null);
        if (declared == null || run.verdict() != Admission.ADMITTED) {
            return run;
        }
        Map<String, String> merged = new TreeMap<>(NodeSelectors.parse(declared));
        Map<String, String> own = ownSelector(template);
        own.forEach(merged::putIfAbsent);
        return merged.entrySet().containsAll(own.entrySet())
                ? new DryRun(Admission.ADMITTED, merged, "")
                : new DryRun(Admission.SELECTOR_CONFLICT, Map.of(), "");
    }

    private String standInNamespace() {
        return Objects.requireNonNullElse(target.client().getNamespace(), "default");
    }

    private DryRun run(String namespace, Template template, boolean withSelector) {
        ObjectNode metadata = DryRun.JSON.createObjectNode();
        template.getKubernetesLabels().forEach(metadata.putObject("labels")::put);
        template.getAnnotations().forEach(metadata.putObject("annotations")::put);
        ObjectNode spec = spec(template);
        if (!withSelector) {
            spec.remove("nodeSelector");
        }
        Set<AdmissionFix> made = new HashSet<>();
        while (true) {
            DryRun run = DryRun.of(target.client(), namespace, metadata, spec);
            Optional<AdmissionFix> fix = AdmissionFix.answering(run.reason(), made);
            if (fix.isEmpty() || !template.getGenerated()) {
                return run;
            }
            fix.get().apply(spec);
            made.add(fix.get());
        }
    }

    private Finding judge(String subject, DryRun run, Pool pool, Template template, boolean standIn) {
        String refused = "the cluster refuses its pod" + (standIn ? " in namespace " + standInNamespace() : "") + ": ";
        return switch (run.verdict()) {
            case ADMITTED -> placement(subject, run.selector(), template);
            case SELECTOR_CONFLICT ->
                Finding.problem(
                        subject,
                        "its selector %s conflicts with the namespace's, %s"
                                .formatted(format(ownSelector(template)), imposed(pool, template, standIn)),
                        "change its node-selector, or give the pool a namespace-node-selector that agrees (\"\" for none)");
            case UNKNOWN_FIELD ->
                Finding.warning(
                        subject, "Kubernetes would drop part of its pod: " + run.reason(), "correct the field's name");
            case QUOTA_FULL ->
                Finding.warning(
                        subject,
                        "its pod would wait now: " + run.reason(),
                        "raise the quota, or lower the pool's limits");
            case INVALID -> Finding.problem(subject, refused + run.reason(), "correct the label");
            case REFUSED, NOT_TRIED ->
                new Finding(
                        standIn ? Level.WARNING : Level.PROBLEM,
                        subject,
                        refused + run.reason(),
                        "change the label to suit that policy, or have the namespace exempted");
        };
    }

    private String imposed(Pool pool, Template template, boolean standIn) {
        String declared = pool.getNamespaceNodeSelector();
        if (standIn && declared != null) {
            return declared;
        }
        DryRun without = run(standIn ? standInNamespace() : pool.getName(), template, false);
        return without.verdict() == Admission.ADMITTED ? format(without.selector()) : "which cannot be seen";
    }

    private Finding placement(String subject, Map<String, String> selector, Template template) {
        String effective = selector.isEmpty() ? "no node selector" : "node selector " + format(selector);
        return matches.computeIfAbsent(selector, this::matchingHosts)
                .map(hosts -> !hosts.isEmpty()
                        ? HostFit.whyNone(hosts, spec(template))
                                .map(
                                        why -> Finding.warning(
                                                subject,
                                                "no host could hold its pod: " + why,
                                                "ask for less, add a toleration, or add a host; ignore this if the cluster scales up to such hosts"))
                                .orElse(Finding.ok(subject, effective + "; a node matches"))
                        : Finding.warning(
                                subject,
                                effective + "; no schedulable node matches",
                                "label or add a node, or change the selector; ignore this if the cluster scales up"))
                .orElse(Finding.ok(subject, effective));
    }

    private Optional<List<Node>> matchingHosts(Map<String, String> selector) {
        try {
            var options = new ListOptionsBuilder()
                    .withLabelSelector(selector.isEmpty() ? null : format(selector))
                    .withFieldSelector("spec.unschedulable=false");
            return Optional.of(target.client().nodes().list(options.build()).getItems());
        } catch (KubernetesClientException e) {
            findings.accept(Finding.unchecked(target.subject(), "that nodes match the selectors", "list nodes", e));
            return Optional.empty();
        }
    }

    private static Map<String, String> ownSelector(Template template) {
        return DryRun.selectorOf(spec(template));
    }

    static ObjectNode spec(Template template) {
        return DryRun.parse(Objects.requireNonNullElse(template.getPodSpec(), "{}"));
    }
}
