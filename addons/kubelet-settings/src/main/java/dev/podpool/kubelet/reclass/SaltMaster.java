package dev.podpool.kubelet.reclass;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node whose {@code reclass:storage} declares other nodes, and rules for hosts that register themselves. */
final class SaltMaster {
    private static final int MAX_REPEAT = 10_000;

    private final ParameterPath top;
    private final ParameterPath storage;
    private final Map<String, NodeDraft> declared = new LinkedHashMap<>();

    SaltMaster(ModelNode node) {
        top = new ParameterPath(node.parameters(), "");
        storage = top.at("reclass:storage");
        for (String id : storage.at("node").keys()) {
            declare(storage.at("node").at(id));
        }
    }

    static boolean is(ModelNode node) {
        return node.parameters().has("reclass:storage:node")
                || node.parameters().has("reclass:storage:class_mapping");
    }

    Optional<String> cluster() {
        return top.at("_param:cluster_name").text();
    }

    String domain() {
        return top.at("_param:cluster_domain").text().orElse("");
    }

    /** By host name. */
    Map<String, ClassOrNode> declaredNodes() {
        Map<String, ClassOrNode> nodes = new HashMap<>();
        declared.values().forEach(draft -> nodes.put(ReclassModel.hostName(draft.name()), draft.entity()));
        return nodes;
    }

    private void declare(ParameterPath entry) {
        Optional<String> name = entry.at("name").text();
        if (name.isEmpty()) {
            return;
        }
        ParameterPath repeat = entry.at("repeat");
        if (repeat.value().isEmpty()) {
            draft(entry, name.get());
            return;
        }
        if (repeat.at("network_ranges").value().isPresent()) {
            throw repeat.at("network_ranges").problem("podpool does not support network_ranges");
        }
        int count = repeat.at("count").count(0, MAX_REPEAT);
        for (int i = 0; i < count; i++) {
            NodeDraft node = draft(entry, counted(name.get(), repeat, i));
            for (String key : repeat.at("params").keys()) {
                ParameterPath param = repeat.at("params").at(key);
                String value = counted(param.at("value").text().orElse(""), param, i);
                for (String range : repeat.at("ip_ranges").keys()) {
                    value = value.replace(
                            "<<" + range + ">>", address(repeat.at("ip_ranges").at(range), i));
                }
                boolean interpolate = param.at("interpolate").value().equals(Optional.of(true));
                node.setParam(key, interpolate ? "${_param:" + value + "}" : reread(value), origin(param));
            }
        }
    }

    /** Entries of the same name add up to one node. */
    private NodeDraft draft(ParameterPath entry, String host) {
        NodeDraft node = declared.get(host);
        if (node == null) {
            String domain = entry.at("domain").text().orElseThrow(() -> entry.problem("a node needs a domain"));
            node = new NodeDraft(host, domain, origin(entry));
            declared.put(host, node);
        }
        for (String className : entry.at("classes").texts()) {
            node.addClass(className, origin(entry.at("classes")));
        }
        for (String key : entry.at("params").keys()) {
            ParameterPath param = entry.at("params").at(key);
            node.setParam(key, reread(param.value().orElse(null)), origin(param));
        }
        node.setOthers(entry);
        return node;
    }

    /** The formula writes text without quotes, so "103" comes back as a number. */
    private static @Nullable Object reread(@Nullable Object value) {
        return value instanceof String text ? PythonScalars.plainScalar(text) : value;
    }

    private static String counted(String text, ParameterPath numbering, int index) {
        String number = String.valueOf(numbering.at("start").count(1, 1_000_000_000) + index);
        int padding = Math.max(0, numbering.at("digits").count(1, 20) - number.length());
        return text.replace("<<count>>", "0".repeat(padding) + number);
    }

    /** The address at an index of ranges such as {@code 10.0.0.5-10.0.0.9,10.0.1.5-10.0.1.9}. */
    private static String address(ParameterPath ranges, int index) {
        long left = index;
        for (String range : ranges.text().orElse("").split(",")) {
            if (!range.strip().matches("(\\d{1,3}\\.){3}\\d{1,3}-(\\d{1,3}\\.){3}\\d{1,3}")) {
                throw ranges.problem("expected IPv4 ranges such as 10.0.0.5-10.0.0.9");
            }
            String[] octets = range.strip().split("[.-]");
            long[] ends = new long[2];
            for (int i = 0; i < octets.length; i++) {
                ends[i / 4] = ends[i / 4] * 256 + Integer.parseInt(octets[i]);
            }
            long address = ends[0] + left;
            if (address <= ends[1]) {
                return (address >> 24) + "." + (address >> 16 & 255) + "." + (address >> 8 & 255) + "."
                        + (address & 255);
            }
            left -= Math.max(0, ends[1] - ends[0] + 1);
        }
        throw ranges.problem("has fewer addresses than there are nodes");
    }

    /**
     * The node that {@code class_mapping} makes of a host, if any rule gives it a class. As in Salt, a placeholder
     * stays as text where the host reported no such fact.
     */
    Optional<ClassOrNode> classify(String name, Map<String, String> reported) {
        String host = ReclassModel.hostName(name);
        String domain = host.equals(name) ? domain() : name.substring(host.length() + 1);
        Map<String, String> facts = new HashMap<>(Map.of("node_hostname", host, "node_domain", domain));
        cluster().ifPresent(cluster -> facts.put("node_cluster", cluster));
        facts.putAll(reported);

        ParameterPath rules = storage.at("class_mapping");
        List<ParameterPath> matching = rules.keys().stream()
                .map(rules::at)
                .filter(rule -> rule.at("expression").texts().stream().allMatch(test -> holds(fill(test, facts), rule)))
                .toList();
        if (matching.isEmpty()) {
            return Optional.empty();
        }
        var node = new NodeDraft(host, domain, origin(rules));
        for (ParameterPath rule : matching) {
            List<String> classes = new ArrayList<>();
            rule.at("node_class:value_template").texts().forEach(template -> classes.add(fill(template, facts)));
            classes.addAll(rule.at("node_class:value").texts());
            classes.forEach(className -> node.addClass(className, origin(rule.at("node_class"))));
            for (String key : rule.at("node_param").keys()) {
                ParameterPath param = rule.at("node_param").at(key);
                param.at("value")
                        .value()
                        .or(() -> param.at("value_template").text().map(template -> fill(template, facts)))
                        .ifPresent(value -> node.setParam(key, value, origin(param)));
            }
        }
        return Optional.of(node.entity()).filter(entity -> !entity.classes().isEmpty());
    }

    private static boolean holds(String expression, ParameterPath rule) {
        if (expression.equals("all")) {
            return true;
        }
        String[] parts = expression.split("__", -1);
        return switch (parts.length == 3 ? parts[1] : "") {
            case "equals" -> parts[0].equals(parts[2]);
            case "startswith" -> parts[0].startsWith(parts[2]);
            default -> throw rule.at("expression").problem("expected all, A__equals__B or A__startswith__B");
        };
    }

    private static String fill(String template, Map<String, String> facts) {
        String text = template;
        for (Map.Entry<String, String> fact : facts.entrySet()) {
            text = text.replace("<<" + fact.getKey() + ">>", fact.getValue());
        }
        return text;
    }

    private static ValueOrigin origin(ParameterPath data) {
        return data.parameters().origin(data.path());
    }
}
