package dev.podpool.request.http;

import dev.podpool.door.Door;
import dev.podpool.door.DoorContext;
import dev.podpool.door.DoorService;

/** Reserves the ids that start with {@code ci:}. The tests send its commands themselves. */
public final class IdleDoor implements Door {
    @Override
    public String name() {
        return "ci";
    }

    @Override
    public DoorService open(DoorContext context) {
        throw new UnsupportedOperationException("the tests open no door");
    }
}
