package dev.podpool.system.launcher;

import dev.podpool.events.Driver;
import dev.podpool.server.standalone.EmbeddedBroker;
import dev.podpool.testbed.Cluster;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Gives the tests of a class one broker, and one running launcher for those that need none of their own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class WithBroker {
    private EmbeddedBroker broker;
    Rig rig;

    @BeforeAll
    void startBroker(@TempDir Path folder) {
        broker = new EmbeddedBroker(folder, 0);
        rig = newRig();
        rig.start();
    }

    @AfterAll
    void stopBroker() {
        rig.close();
        broker.close();
    }

    Rig newRig() {
        return new Rig(broker.address());
    }

    /** A pool of driver openshiftpods whose account has the least rights for that. */
    static Pool pool(Rig rig) {
        return Pool.of(rig, Cluster.shared(), Driver.OPENSHIFTPODS, "openshiftpods");
    }
}
