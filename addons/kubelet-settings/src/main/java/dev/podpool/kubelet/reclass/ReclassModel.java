package dev.podpool.kubelet.reclass;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A reclass model as it was when its files were first read. A node is a file in {@code nodes}, or else one that a Salt
 * master declares, or else a host that a master's rules classify. Not safe for several threads.
 */
public final class ReclassModel {
    private static final String CLUSTER = "cluster.";
    private static final String MASTER = ".infra.config";

    /**
     * A Salt master, or why it could not be read.
     *
     * @param nodes those that it declares, by host name
     */
    private record MasterSite(
            String name, Map<String, ClassOrNode> nodes, Optional<SaltMaster> master, Optional<String> problem) {
        Optional<ClassOrNode> declared(String node) {
            return Optional.ofNullable(nodes.get(hostName(node)))
                    .filter(found -> !node.contains(".") || found.name().equals(node));
        }
    }

    private final ModelInventory inventory;
    private final Optional<String> cluster;
    private final Map<String, List<String>> filesByHost;
    private final Map<String, MasterSite> sitesOfClasses = new HashMap<>();
    private @Nullable List<MasterSite> sitesOfFiles;

    /** @param cluster picks one of several clusters, by its folder under {@code classes/cluster} */
    public ReclassModel(Path folder, Optional<String> cluster) {
        this.inventory = new ModelInventory(folder);
        this.cluster = cluster;
        this.filesByHost = inventory.nodeNames().stream().collect(Collectors.groupingBy(ReclassModel::hostName));
    }

    static String hostName(String name) {
        int dot = name.indexOf('.');
        return dot < 0 ? name : name.substring(0, dot);
    }

    /** The full names of the nodes that have a file or that a Salt master declares. */
    public SortedSet<String> nodeNames() {
        SortedSet<String> names = new TreeSet<>(inventory.nodeNames());
        sites("").forEach(site -> site.nodes().values().forEach(node -> names.add(node.name())));
        return names;
    }

    /** Why {@link #nodeNames} may lack some; empty if it is complete. */
    public List<String> problems() {
        return problems(sites(""));
    }

    /**
     * The node of a full name, or of a host name that only one node has.
     *
     * @param facts what the host would report to {@code class_mapping}, such as {@code node_control_ip}
     */
    public ModelNode node(String name, Map<String, String> facts) {
        return find(name, facts).orElseThrow(() -> {
            List<String> known = List.copyOf(nodeNames());
            return new ModelException("the model has no node %s, and no class_mapping rule gives it a class; it has %s"
                    .formatted(name, known.isEmpty() ? "no nodes" : some(known)));
        });
    }

    /** As {@link #node}, but empty if the model has no place for the host. */
    public Optional<ModelNode> find(String name, Map<String, String> facts) {
        List<String> files =
                inventory.nodeNames().contains(name) ? List.of(name) : filesByHost.getOrDefault(name, List.of());
        if (files.size() > 1) {
            throw new ModelException(name + " could be any of " + some(files) + "; give the full name");
        }
        Optional<ClassOrNode> entity = files.isEmpty() ? generated(name, facts) : inventory.node(files.get(0));
        return entity.map(node -> ClassOrder.of(node, inventory));
    }

    private Optional<ClassOrNode> generated(String name, Map<String, String> facts) {
        boolean qualified = name.contains(".");
        List<MasterSite> sites = sites(qualified ? name.substring(name.indexOf('.') + 1) : "");
        Map<String, ClassOrNode> found = new TreeMap<>();
        for (MasterSite site : sites) {
            site.declared(name)
                    .or(() -> site.master()
                            .filter(master -> sites.size() == 1 || !qualified || name.endsWith("." + master.domain()))
                            .flatMap(master -> master.classify(name, facts)))
                    .ifPresent(node -> found.put(site.name(), node));
        }
        if (found.size() > 1) {
            throw new ModelException(name + " could be in any of " + some(List.copyOf(found.keySet()))
                    + "; give its full name, or name the cluster");
        }
        // A host name alone might as well belong to a cluster that could not be read.
        List<String> problems = problems(sites);
        if (!problems.isEmpty() && (found.isEmpty() || !qualified)) {
            throw new ModelException(problems);
        }
        return found.values().stream().findFirst();
    }

    /** The masters that a node of this domain may belong to. */
    private List<MasterSite> sites(String domain) {
        if (sitesOfFiles == null) {
            sitesOfFiles = inventory.nodeNames().stream()
                    .flatMap(name -> siteOfFile(name).stream())
                    .toList();
        }
        if (sitesOfFiles.stream().anyMatch(site -> site.master().isPresent())) {
            return sitesOfFiles;
        }
        // One repository often holds many clusters, and a copy of a cluster tends to keep the original's domain.
        boolean namesCluster = cluster.isEmpty()
                && !domain.isEmpty()
                && inventory.classFile(CLUSTER + hostName(domain) + MASTER).isPresent();
        List<MasterSite> sites = new ArrayList<>(sitesOfFiles);
        for (String name : namesCluster ? List.of(hostName(domain)) : clusterNames()) {
            sites.add(sitesOfClasses.computeIfAbsent(name, this::siteOfClass));
        }
        return sites;
    }

    private List<String> clusterNames() {
        List<String> all = inventory.classNames().stream()
                .filter(name -> name.startsWith(CLUSTER)
                        && name.substring(CLUSTER.length()).endsWith(MASTER))
                .map(name -> name.substring(CLUSTER.length(), name.length() - MASTER.length()))
                .toList();
        if (cluster.isPresent() && !all.contains(cluster.get())) {
            throw new ModelException("the model has no class " + CLUSTER + cluster.get() + MASTER
                    + (all.isEmpty() ? "" : "; its clusters are " + some(all)));
        }
        return cluster.map(List::of).orElse(all);
    }

    private Optional<MasterSite> siteOfFile(String name) {
        try {
            return inventory
                    .node(name)
                    .map(entity -> ClassOrder.of(entity, inventory))
                    .filter(SaltMaster::is)
                    .map(SaltMaster::new)
                    .filter(master -> cluster.isEmpty() || master.cluster().equals(cluster))
                    .map(master -> new MasterSite(name, master.declaredNodes(), Optional.of(master), Optional.empty()));
        } catch (ModelException e) {
            return Optional.of(unreadable(name, e));
        }
    }

    /** Where a model has no file for the master, it is cfg01 with the class {@code cluster.NAME.infra.config}. */
    private MasterSite siteOfClass(String name) {
        try {
            var master = new SaltMaster(ClassOrder.of(masterNode(name, "${_param:cluster_domain}"), inventory));
            Map<String, ClassOrNode> nodes = master.declaredNodes();
            nodes.putIfAbsent("cfg01", masterNode(name, master.domain()));
            return new MasterSite(name, nodes, Optional.of(master), Optional.empty());
        } catch (ModelException e) {
            return unreadable(name, e);
        }
    }

    private static ClassOrNode masterNode(String cluster, String domain) {
        var origin = new ValueOrigin("(Salt master of " + cluster + ")", 0, "");
        var draft = new NodeDraft("cfg01", domain, origin);
        draft.addClass(CLUSTER + cluster + MASTER, origin);
        return draft.entity();
    }

    private static MasterSite unreadable(String name, ModelException problem) {
        return new MasterSite(name, Map.of(), Optional.empty(), Optional.ofNullable(problem.getMessage()));
    }

    private static List<String> problems(List<MasterSite> sites) {
        List<String> problems = new ArrayList<>(sites.stream()
                .flatMap(site -> site.problem().stream())
                .distinct()
                .toList());
        if (!problems.isEmpty() && sites.size() > 1) {
            problems.add(
                    0,
                    "not all of the model can be read; a node's full name, or the name of its cluster, narrows the search");
        }
        return problems;
    }

    private static String some(List<String> names) {
        return String.join(", ", names.subList(0, Math.min(20, names.size()))) + (names.size() > 20 ? " and more" : "");
    }
}
