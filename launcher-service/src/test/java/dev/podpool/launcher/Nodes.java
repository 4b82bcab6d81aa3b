package dev.podpool.launcher;

import dev.podpool.events.Driver;
import dev.podpool.events.Launch;
import dev.podpool.events.Node;
import dev.podpool.events.NodeState;
import dev.podpool.events.Site;
import dev.podpool.events.Template;
import dev.podpool.launcher.rules.SiteView;
import java.time.Instant;

/** The node that tests start from. */
public final class Nodes {
    public static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    public static final SiteView WATCHED = new SiteView(true, host -> false);

    private Nodes() {}

    public static Node launching(Driver driver) {
        Template template = Template.newBuilder()
                .setLabel("fedora")
                .setPodSpec("{\"containers\": [{\"name\": \"job\"}]}")
                .build();
        return Node.newBuilder()
                .setId("0000000007")
                .setInstallation("abcd1234")
                .setState(NodeState.LAUNCHING)
                .setStateSince(START)
                .setCreatedAt(START)
                .setLabel("fedora")
                .setRequestId("job")
                .setSite(new Site("main", "ci", driver, null))
                .setLaunch(new Launch(template, 600, null, null, false))
                .build();
    }
}
