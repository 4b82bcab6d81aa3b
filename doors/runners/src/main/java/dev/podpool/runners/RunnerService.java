package dev.podpool.runners;

import dev.podpool.commands.NodeEntrances;
import dev.podpool.door.DoorCommands;
import dev.podpool.door.DoorContext;
import dev.podpool.door.DoorService;
import dev.podpool.door.View;
import dev.podpool.events.ConfigInForce;
import dev.podpool.events.Reply;
import dev.podpool.events.RequestStatus;
import dev.podpool.kubernetes.Finding;
import dev.podpool.runners.ci.CiConnection;
import dev.podpool.runners.ci.CiHttp;
import dev.podpool.runners.ci.CiSystem;
import dev.podpool.runners.fleet.RunnerFleet;
import dev.podpool.runners.fleet.RunnerFleet.FleetEdges;
import dev.podpool.runners.fleet.RunnerMetrics;
import dev.podpool.runners.fleet.RunnerNames;
import dev.podpool.runtime.Loop;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** Keeps a fleet for each configured connection while this replica leads. Its state is touched on one thread. */
final class RunnerService implements DoorService, View.Observer {
    private static final Duration TICK = Duration.ofMillis(500);

    private final Loop loop = new Loop("runner-door");
    private final DoorContext context;
    private final View view;
    private final RunnerMetrics metrics;
    private @Nullable NodeEntrances entrances;
    private final Map<RunnerNames, RunnerFleet> fleets = new ConcurrentHashMap<>();

    /** The config that the fleets follow. It is null while another replica leads. */
    private @Nullable ConfigInForce followed;

    private RunnerService(DoorContext context) {
        this.context = context;
        view = context.link().view();
        metrics = new RunnerMetrics(context.metrics());
    }

    static RunnerService start(DoorContext context) {
        var service = new RunnerService(context);
        service.view.observe(service);
        service.loop.every(TICK, service::tick);
        return service;
    }

    private void tick() {
        ConfigInForce config = context.leading().getAsBoolean() ? view.config().orElse(null) : null;
        if (config == null) {
            closeFleets();
        } else if (followed == null || followed.getVersion() != config.getVersion()) {
            follow(config);
        }
        followed = config;
        fleets.forEach((names, fleet) -> {
            if (fleet.drained()) {
                fleets.remove(names);
                fleet.close();
            } else {
                fleet.planSoon();
                fleet.measure();
            }
        });
        metrics.publish();
    }

    /** A connection that has changed gets a new fleet, which adopts the runners as a new leader would. */
    private void follow(ConfigInForce config) {
        Map<RunnerNames, CiConnection> wanted = new HashMap<>();
        RunnerConfig.connections(config.getConfig())
                .forEach(connection -> wanted.put(RunnerNames.of(config.getInstallation(), connection), connection));
        fleets.forEach((names, fleet) -> {
            if (!wanted.containsKey(names)) {
                fleet.drain();
            } else if (fleet.draining() || !fleet.connection().equals(wanted.get(names))) {
                fleets.remove(names);
                fleet.close();
            }
        });
        wanted.forEach((names, connection) -> fleets.computeIfAbsent(names, missing -> open(names, connection)));
        view.requests().stream().filter(RunnerService::isOurs).forEach(this::windDownIfUnattended);
    }

    private RunnerFleet open(RunnerNames names, CiConnection connection) {
        CiSystem system = RunnerConfig.adapter(connection, CiHttp.patient(connection), names.prefix());
        String publicKey = context.key().publicKey();
        if (entrances == null) {
            entrances = new NodeEntrances(context.link(), publicKey, context.key()::open);
        }
        var programs = new PodPrograms(entrances, RunnerConfig.programs(connection, system));
        var fleet = new RunnerFleet(
                connection, names, new FleetEdges(system, programs, this::send, publicKey), metrics, loop);
        fleet.start(Stream.concat(view.requests().stream(), view.recentlyFinished().stream())
                .filter(RunnerService::isOurs)
                .sorted(Comparator.comparing(RequestStatus::getCreatedAt))
                .toList());
        return fleet;
    }

    @Override
    public void requestChanged(@Nullable RequestStatus before, RequestStatus status) {
        if (isOurs(status) && context.link().ready()) {
            loop.execute(() -> fleets.values().forEach(fleet -> fleet.status(status)));
        }
    }

    private CompletableFuture<Reply> send(SpecificRecord command) {
        return context.link().send(DoorCommands.signed(RunnerNames.DOOR, command));
    }

    private static boolean isOurs(RequestStatus status) {
        return status.getId().startsWith(RunnerNames.DOOR + ":");
    }

    /** A request's connection may have left the config while no replica led. */
    private void windDownIfUnattended(RequestStatus status) {
        if (fleets.keySet().stream()
                .allMatch(names -> names.runnerOf(status.getId()).isEmpty())) {
            DoorCommands.windDown(status).ifPresent(command -> {
                var unused = send(command).whenComplete((reply, failure) -> {
                    if (failure != null) {
                        loop.after(TICK, () -> view.request(status.getId()).ifPresent(this::windDownIfUnattended));
                    }
                });
            });
        }
    }

    private void closeFleets() {
        fleets.values().forEach(RunnerFleet::close);
        fleets.clear();
    }

    @Override
    public List<Finding> conditions() {
        return metrics.conditions();
    }

    /** A CI server does not count: its outage must not take the other doors out of a load balancer. */
    @Override
    public boolean ready() {
        return true;
    }

    @Override
    public boolean healthy() {
        return loop.alive() && fleets.values().stream().allMatch(RunnerFleet::healthy);
    }

    @Override
    public void close() {
        loop.stop(this::closeFleets);
    }
}
