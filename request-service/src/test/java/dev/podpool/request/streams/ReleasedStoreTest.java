package dev.podpool.request.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.GrantedNode;
import dev.podpool.events.InputRejected;
import dev.podpool.events.Node;
import dev.podpool.events.NodePhase;
import dev.podpool.events.RequestReleased;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.kafka.Topic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Opens the allocator's store as a release left it. Such a file is never changed; a new layout adds its own. */
class ReleasedStoreTest extends WithTopology {
    @Test
    void theStoreOfFormat1OpensWhole() throws IOException {
        var store = driver.<String, byte[]>getKeyValueStore(Store.NAME);
        for (String line : Files.readAllLines(Path.of("src/test/resources/store-format-1.txt"))) {
            if (!line.startsWith("#")) {
                String[] entry = line.split(" ");
                store.put(entry[0], Base64.getDecoder().decode(entry[1]));
            }
        }

        Stream.of("done", "running", "waiting").forEach(id -> send(Topic.REQUESTS, request(id)));
        assertThat(latest(Topic.NODES, Node.class))
                .as("what repeated ids launch")
                .isEmpty();

        send(Topic.REQUESTS, new RequestReleased("running", null, null));
        report("0000000003", NodePhase.GONE);
        report("0000000004", NodePhase.READY);
        send(Topic.REQUESTS, request("next"));

        var statuses = latest(Topic.REQUEST_STATUS, RequestStatus.class);
        assertThat(statuses).containsOnlyKeys("running", "waiting", "next");
        assertThat(statuses.get("running").getState()).isEqualTo(RequestState.RELEASED);
        assertThat(statuses.get("waiting").getNodes())
                .extracting(GrantedNode::getId)
                .containsExactly("0000000004");
        assertThat(statuses.get("next").getReason()).as("the held node counts").contains("2 of 2 in use");
        assertThat(latest(Topic.REJECTED, InputRejected.class)).isEmpty();
    }
}
