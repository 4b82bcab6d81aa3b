package dev.podpool.zuul;

import static dev.podpool.zuul.Examples.CREDENTIAL;
import static dev.podpool.zuul.Examples.NOW;
import static dev.podpool.zuul.Examples.json;
import static dev.podpool.zuul.Examples.node;
import static dev.podpool.zuul.Examples.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.Driver;
import dev.podpool.events.GrantedNode;
import dev.podpool.events.NodeKind;
import dev.podpool.events.RequestState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeRecordTest {
    private static NodeRecord recordOf(GrantedNode node) {
        return NodeRecord.ready(node, status(RequestState.FULFILLED, node), CREDENTIAL, "podpool-x", NOW);
    }

    @Test
    void aPodsRecordHasEveryKeyThatZuulReadsOrWritesBack() {
        assertThat(ZnodeJson.read(ZnodeJson.write(recordOf(node(1)).json()))).isEqualTo(json("""
                {'state': 'ready', 'state_time': 1800000000.0, 'created_time': 1800000000.0, 'type': ['fedora'],
                 'provider': 'ours', 'pool': 'ci', 'cloud': 'prod', 'launcher': 'podpool-x',
                 'allocated_to': '200-0000000007', 'tenant_name': 'blue', 'requestor': 'zuul-1',
                 'external_id': 'ci-fedora-0000000001', 'interface_ip': 'fedora-0000000001', 'host_id': 'worker-3',
                 'connection_type': 'kubectl', 'python_path': 'auto', 'shell_type': 'sh', 'host_keys': [],
                 'attributes': {'executor-zone': 'east'}, 'resources': {'instances': 1, 'cores': 0.5, 'ram': 1000},
                 'driver_data': {'request': 'zuul:200-0000000007:e1:1'},
                 'connection_port': {'host': 'https://api.example:6443', 'ca_crt': 'Q0E=', 'skiptls': false,
                   'token': 's3cret', 'namespace': 'ci', 'pod': 'fedora-0000000001', 'user': 'zuul-worker-9000000001'},
                 'az': null, 'region': null, 'public_ipv4': null, 'private_ipv4': null, 'public_ipv6': null,
                 'hostname': null, 'image_id': null, 'username': null, 'slot': null, 'user_data': null,
                 'comment': null, 'hold_job': null, 'hold_expiration': null}"""));
        assertThat(recordOf(node(1)).toString()).doesNotContain("s3cret");
    }

    @ParameterizedTest
    @CsvSource({"KUBERNETES, NAMESPACE, namespace", "OPENSHIFT, PROJECT, project"})
    void aNodeWithoutAPodIsKnownByItsNamespace(Driver driver, NodeKind kind, String connectionType) {
        GrantedNode node = node(1);
        node.getSite().setDriver(driver);
        node.setKind(kind);
        node.setPod(null);
        node.setNamespace("ci-0000000001");
        assertThat(ZnodeJson.text(recordOf(node).json(), "connection_type")).isEqualTo(connectionType);
        assertThat(ZnodeJson.text(recordOf(node).json(), "external_id")).isEqualTo("ci-0000000001");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {"null, 0", "0, 0", "'soon', 0", "100, 70", "'100', 70", "5, 1"})
    void aHoldsExpiryCountsFromWhenZuulWroteIt(String expiration, int seconds) {
        var json = json("{'state': 'hold', 'state_time': 1799999970, 'hold_expiration': " + expiration + "}");
        var record = new NodeRecord("9000000001", json, 0, new KazooLock(true, null, false));
        assertThat(record.toHold(NOW).getSeconds()).isEqualTo(seconds);
    }

    @Test
    void idsTranslateBothWays() {
        assertThat(ZuulIds.zuulNodeId("0000000042")).isEqualTo("9000000042");
        assertThat(ZuulIds.nodeId("9000000042")).isEqualTo("0000000042");
        assertThat(ZuulIds.nodeId("0000000042")).isEqualTo("0000000042");
        assertThat(ZuulIds.zuulRequestId("zuul:099-0000000007:e1:2")).isEqualTo("099-0000000007");
        assertThat(ZuulIds.zuulRequestId("zuul:build-7")).isEqualTo("zuul:build-7");
    }
}
