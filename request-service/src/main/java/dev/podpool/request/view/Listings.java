package dev.podpool.request.view;

import static dev.podpool.request.view.ListFilter.passes;

import dev.podpool.api.CapacityInfo;
import dev.podpool.api.EnumNames;
import dev.podpool.api.NodeInfo;
import dev.podpool.api.RequestInfo;
import dev.podpool.door.ApiViews;
import dev.podpool.door.View;
import dev.podpool.events.Capacity;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.events.Scope;
import dev.podpool.events.Template;
import dev.podpool.formats.PoolNames;
import dev.podpool.request.access.Caller;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The part of a view that one caller may see. No listing holds a credential. */
public record Listings(View view, Caller caller) {
    private static final Comparator<RequestStatus> BY_PRIORITY = Comparator.comparingInt(RequestStatus::getPriority)
            .thenComparingInt(RequestStatus::getRelativePriority)
            .thenComparing(RequestStatus::getCreatedAt)
            .thenComparing(RequestStatus::getId);

    /** Providers, each followed by its pools, and then tenants. */
    private static final Comparator<Capacity> BY_PLACE = Comparator.<Capacity, Boolean>comparing(
                    capacity -> capacity.getScope() == Scope.TENANT)
            .thenComparing(capacity -> capacity.getName().split("/", -1), Arrays::compare);

    /** A request is on the provider that it has nodes on, or else on the one that it asked for. */
    public List<RequestInfo> requests(ListFilter filter) {
        List<RequestState> states =
                filter.states(List.of(RequestState.WAITING, RequestState.LAUNCHING, RequestState.FULFILLED));
        Map<String, String> providers = new HashMap<>();
        if (filter.provider() != null) {
            ownNodes()
                    .filter(node -> node.getRequestId() != null && node.getState() != NodeState.DELETING)
                    .forEach(node ->
                            providers.put(node.getRequestId(), node.getSite().getProvider()));
        }
        return converted(
                ownRequests()
                        .filter(status -> states.contains(status.getState())
                                && passes(filter.tenant(), status.getTenant())
                                && passes(filter.requestor(), status.getRequestor())
                                && passes(
                                        filter.provider(), providers.getOrDefault(status.getId(), status.getProvider()))
                                && (filter.label() == null || status.getLabels().contains(filter.label())))
                        .sorted(BY_PRIORITY)
                        .toList(),
                ApiViews::request);
    }

    public List<NodeInfo> nodes(ListFilter filter) {
        List<NodeState> states = filter.states(List.of(
                NodeState.LAUNCHING,
                NodeState.READY,
                NodeState.IN_USE,
                NodeState.HELD,
                NodeState.STRAY,
                NodeState.DELETING));
        return converted(
                ownNodes()
                        .filter(node -> states.contains(node.getState())
                                && passes(filter.tenant(), node.getTenant())
                                && passes(filter.label(), node.getLabel())
                                && passes(filter.provider(), node.getSite().getProvider())
                                && (filter.requestor() == null
                                        || filter.requestor()
                                                .equals(ApiViews.node(node, view)
                                                        .requestor())))
                        .toList(),
                node -> ApiViews.node(node, view));
    }

    /** Converts each item as it is read, so that a long listing takes no more memory than its order. */
    private static <R, T> List<T> converted(List<R> records, Function<R, T> convert) {
        return new AbstractList<>() {
            @Override
            public T get(int index) {
                return convert.apply(records.get(index));
            }

            @Override
            public int size() {
                return records.size();
            }
        };
    }

    public List<CapacityInfo> capacity() {
        List<String> drained = view.config().map(ConfigInForce::getDrained).orElse(List.of());
        Map<String, List<String>> offered = new HashMap<>();
        view.config().stream()
                .flatMap(inForce -> inForce.getConfig().getProviders().stream())
                .forEach(provider -> provider.getPools()
                        .forEach(pool -> offered.put(
                                PoolNames.of(provider.getName(), pool.getName()),
                                pool.getTemplates().stream()
                                        .map(Template::getLabel)
                                        .toList())));
        return view.capacity().stream()
                .filter(capacity -> capacity.getScope() != Scope.TENANT || caller.owns(capacity.getName()))
                .sorted(BY_PLACE)
                .map(capacity -> new CapacityInfo(
                        EnumNames.of(capacity.getScope()),
                        capacity.getName(),
                        capacity.getLimits(),
                        capacity.getUsed(),
                        capacity.getWaiting(),
                        capacity.getScope() == Scope.POOL
                                ? offered.getOrDefault(capacity.getName(), List.of())
                                : List.of(),
                        capacity.getResting(),
                        capacity.getScope() != Scope.TENANT
                                && drained.stream()
                                        .anyMatch(name -> capacity.getScope() == Scope.POOL
                                                ? capacity.getName().startsWith(name + "/")
                                                : capacity.getName().equals(name))))
                .toList();
    }

    private Stream<RequestStatus> ownRequests() {
        return view.requests().stream().filter(status -> caller.owns(status.getTenant()));
    }

    private Stream<Node> ownNodes() {
        return view.nodes().stream().filter(node -> caller.owns(node.getTenant()));
    }
}
