package dev.podpool.kubelet;

import dev.podpool.kubelet.reclass.ModelException;
import dev.podpool.kubelet.reclass.ModelNode;
import dev.podpool.kubelet.reclass.ReclassModel;
import dev.podpool.kubernetes.Clusters;
import dev.podpool.kubernetes.Finding;
import dev.podpool.runtime.ServiceSettings;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One look at a model and its cluster: what each kubelet should have, and what stands against it. It writes nothing. */
public final class KubeletSurvey {
    static final String SUBJECT = "kubelet settings";

    /** By the host's full name. */
    final Map<String, KubeletSettings> wanted = new TreeMap<>();

    final List<Finding> modelProblems = new ArrayList<>();
    final List<Finding> swapConflicts = new ArrayList<>();
    final List<Finding> unchecked = new ArrayList<>();
    /** For each host whose kubelet told its settings, those that differ. */
    final Map<String, List<Finding>> drift = new TreeMap<>();

    private final Set<String> unresolved = new HashSet<>();
    private boolean complete;
    private int matched;

    /** @param known hosts from earlier, which stand in for the cluster's list of nodes if that cannot be read */
    KubeletSurvey(ModelSource source, Clusters clusters, Set<String> known) {
        try {
            var model = new ReclassModel(source.folder(), source.cluster());
            model.problems().forEach(problem -> modelProblem(SUBJECT, problem));
            complete = modelProblems.isEmpty();
            model.nodeNames().forEach(name -> resolve(model, name));
            try (KubernetesClient client = clusters.connect(source.context().orElse(Clusters.CURRENT))) {
                inspect(model, client, source.drift());
            } catch (KubernetesClientException e) {
                unchecked.add(Finding.unchecked(SUBJECT, "the nodes", "list nodes", e));
                known.forEach(name -> resolve(model, name));
            }
        } catch (ModelException e) {
            modelProblem(SUBJECT, String.valueOf(e.getMessage()));
        }
    }

    /** What {@code podpool doctor} says of the model; nothing if none is given. */
    public static List<Finding> examine(ServiceSettings settings) {
        return settings.as(ModelSettings.class)
                .source()
                .map(source -> {
                    var survey = new KubeletSurvey(source, new Clusters(settings), Set.of());
                    String summary = "hosts with a kubelet in the model: %d; in the cluster: %d; %s"
                            .formatted(
                                    survey.wanted.size(),
                                    survey.matched,
                                    source.drift()
                                            ? "compared: " + survey.drift.size()
                                            : "PODPOOL_KUBELET_DRIFT=true would compare them");
                    return Stream.concat(Stream.of(Finding.ok(SUBJECT, summary)), survey.findings().stream())
                            .toList();
                })
                .orElse(List.of());
    }

    List<Finding> findings() {
        return Stream.concat(Stream.of(modelProblems, swapConflicts, unchecked), drift.values().stream())
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    /** Whether the model surely wants no kubelet there. A broken model says nothing of the kind. */
    boolean dropped(String host) {
        return complete && !wanted.containsKey(host) && !unresolved.contains(host);
    }

    private void inspect(ReclassModel model, KubernetesClient client, boolean withDrift) {
        Map<String, KubeletSettings> byNode = new TreeMap<>();
        for (Node node : client.nodes().list().getItems()) {
            resolve(model, node.getMetadata().getName()).ifPresent(settings -> {
                ClusterKubelets.swapConflict(node, settings).ifPresent(swapConflicts::add);
                byNode.put(node.getMetadata().getName(), settings);
            });
        }
        matched = byNode.size();
        if (withDrift) {
            new ClusterKubelets(client).compare(byNode, drift::put, unchecked::add);
        }
    }

    private Optional<KubeletSettings> resolve(ReclassModel model, String name) {
        String host = name;
        try {
            Optional<ModelNode> node = model.find(name, Map.of());
            host = node.map(ModelNode::name).orElse(name);
            if (!wanted.containsKey(host) && !unresolved.contains(host)) {
                node.flatMap(KubeletSettings::of).ifPresent(settings -> wanted.put(settings.host(), settings));
            }
        } catch (ModelException e) {
            // A short name that did not get as far as its full one could be any published host's.
            complete &= host.contains(".");
            unresolved.add(host);
            modelProblem(ClusterKubelets.subject(host), String.valueOf(e.getMessage()));
        }
        return Optional.ofNullable(wanted.get(host));
    }

    private void modelProblem(String subject, String message) {
        modelProblems.add(
                Finding.problem(subject, message, "correct the model; the last good settings stay published"));
    }
}
