package dev.podpool.door;

import dev.podpool.config.ConfigSections;
import dev.podpool.config.Fragments;
import dev.podpool.events.Config;
import java.util.Map;
import java.util.TreeMap;

/** Has each door read its section of a config that is being loaded. */
public final class DoorSections implements ConfigSections {
    @Override
    public void read(Fragments top, Config config) {
        Map<String, String> sections = new TreeMap<>();
        Doors.installed()
                .forEach(door -> door.readConfig(top, config).ifPresent(text -> sections.put(door.name(), text)));
        config.setDoors(sections);
    }
}
