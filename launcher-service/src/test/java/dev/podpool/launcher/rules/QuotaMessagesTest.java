package dev.podpool.launcher.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.podpool.events.QuotaRefusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuotaMessagesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pods=1 | pods=4 | pods=4 | pods | 1 | 4 | 4
            count/pods=1 | count/pods=1k | count/pods=1k | pods | 1 | 1000 | 1000
            limits.cpu=500m,pods=1 | limits.cpu=1,pods=9 | limits.cpu=1,pods=9 | cores | 0.5 | 1 | 1
            requests.memory=1Gi | requests.memory=1536Mi | requests.memory=2Gi | ram | 1024 | 1536 | 2048
            requests.nvidia.com/gpu=1 | requests.nvidia.com/gpu=0 | requests.nvidia.com/gpu=0 | nvidia.com/gpu | 1 | 0 | 0
            x.storageclass.storage.k8s.io/requests.storage=2Gi | x=0 | x.storageclass.storage.k8s.io/requests.storage=1Gi | volume-gb | 2 | 0 | 1
            """)
    void aRefusalGivesItsNumbersInPodpoolsUnits(
            String asked, String inUse, String limited, String resource, double requested, double used, double hard) {
        String message = "pods \"p\" is forbidden: exceeded quota: ci, requested: %s, used: %s, limited: %s"
                .formatted(asked, inUse, limited);

        assertThat(QuotaMessages.read(message)).contains(new QuotaRefusal("ci", resource, requested, used, hard));
    }

    @Test
    void aLimitOfProjectsIsOneOfNodesAndOtherTextIsNoQuota() {
        assertThat(QuotaMessages.read("user ci cannot create more than 10 project(s)."))
                .contains(new QuotaRefusal("of projects", "pods", 1.0, 10.0, 10.0));
        assertThat(QuotaMessages.read("exceeded quota: ci, requested: pods=x, used: pods=y, limited: pods=z"))
                .isEmpty();
        assertThat(QuotaMessages.read("the pod is pending")).isEmpty();
    }
}
