package dev.podpool.zuul;

import dev.podpool.door.Door;
import dev.podpool.door.DoorContext;
import dev.podpool.door.DoorService;
import dev.podpool.kubernetes.Finding;
import dev.podpool.zuul.statsd.Statsd;
import java.util.List;
import java.util.Optional;

/** Serves Zuul through ZooKeeper, and Nodepool's dashboards through statsd. */
public final class ZuulDoor implements Door {
    /** Doors are loaded before the process uses Netty, which reads its settings once. */
    public ZuulDoor() {
        ClientTls.prepareNetty();
    }

    @Override
    public String name() {
        return ZuulIds.DOOR;
    }

    @Override
    public DoorService open(DoorContext context) {
        Optional<Statsd> statsd =
                Statsd.start(context.settings(), context.link().view(), context.leading());
        return new BridgeAndStatsd(ZuulBridge.start(context.link(), context.key(), context.metrics()), statsd);
    }

    @Override
    public String nodeAlias(String nodeId) {
        return ZuulIds.zuulNodeId(nodeId);
    }

    private record BridgeAndStatsd(ZuulBridge bridge, Optional<Statsd> statsd) implements DoorService {
        @Override
        public List<Finding> conditions() {
            return bridge.conditions();
        }

        @Override
        public boolean ready() {
            return bridge.ready();
        }

        @Override
        public boolean healthy() {
            return bridge.healthy() && statsd.stream().allMatch(Statsd::healthy);
        }

        @Override
        public void close() {
            statsd.ifPresent(Statsd::close);
            bridge.close();
        }
    }
}
