import dev.podpool.client.PodpoolClient;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.RequestState;
import dev.podpool.events.RequestStatus;
import dev.podpool.service.Settings;

/** Gets a node of each label over Kafka, and releases them. PODPOOL_KAFKA_BOOTSTRAP_SERVERS says where Kafka is. */
public class Producer {
    public static void main(String[] labels) {
        var request = PodpoolClient.nodes(labels)
                .setLeaseSeconds(600)
                .setMaxWaitSeconds(300)
                .build();
        try (var podpool = new PodpoolClient(Settings.fromEnvironment().kafka())) {
            RequestStatus status = podpool.request(request).join();
            if (status.getState() != RequestState.FULFILLED) {
                throw new IllegalStateException(status.getState() + ": " + status.getReason());
            }
            try {
                // The job would run here.
                for (GrantedNode node : status.getNodes()) {
                    System.out.printf(
                            "%s: pod %s in namespace %s%n", node.getLabel(), node.getPod(), node.getNamespace());
                }
            } finally {
                podpool.release(request.getId()).join();
            }
        }
    }
}
