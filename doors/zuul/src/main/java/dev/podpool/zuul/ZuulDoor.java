package dev.podpool.zuul;

import dev.podpool.door.Door;
import dev.podpool.door.DoorContext;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceGroup;
import dev.podpool.zuul.statsd.Statsd;

/** Serves Zuul through ZooKeeper, and Nodepool's dashboards through statsd. */
public final class ZuulDoor implements Door {
    /** Doors are loaded before the process uses Netty, which reads its settings once. */
    public ZuulDoor() {
        ClientTls.prepareNetty();
    }

    @Override
    public String name() {
        return "zuul";
    }

    @Override
    public Service open(DoorContext context) {
        var parts = new ServiceGroup();
        Statsd.start(context.settings(), context.link().view(), context.leading())
                .ifPresent(statsd -> ServiceGroup.result(parts.start(() -> statsd)));
        ServiceGroup.result(parts.start(() -> ZuulBridge.start(context.link(), context.key(), context.metrics())));
        return parts;
    }

    @Override
    public String nodeAlias(String nodeId) {
        return ZuulIds.zuulNodeId(nodeId);
    }
}
