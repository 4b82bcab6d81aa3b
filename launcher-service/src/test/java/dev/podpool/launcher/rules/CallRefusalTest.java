package dev.podpool.launcher.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallRefusalTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            QUOTA   | false | 403 | pods "p" is forbidden: exceeded quota: ci, requested: pods=1, used: pods=5
            QUOTA   | false | 403 | user ci cannot create more than 10 project(s).
            BUSY    | false | 403 | pods "p" is forbidden: status unknown for quota: ci, resources: pods
            BUSY    | false | 403 | error looking up service account ci/default: serviceaccount "default" not found
            BUSY    | false | 403 | unable to find annotation openshift.io/sa.scc.uid-range
            BUSY    | false | 409 | Operation cannot be fulfilled on resourcequotas "ci": the object has been modified
            BUSY    | false | 409 | Operation cannot be fulfilled on clusterresourcequotas.quota.openshift.io "ci"
            BUSY    | false | 429 | Too many requests, please try again later.
            BUSY    | true  | 500 | Internal error occurred: failed calling webhook "policy"
            BUSY    | true  | 504 | Timeout: request did not complete within the allotted timeout
            DENIED  | false | 401 | Unauthorized
            DENIED  | false | 403 | pods is forbidden: User "ci" cannot create resource "pods"
            DENIED  | false | 403 | pods "p" is forbidden: failed quota: ci: must specify limits.cpu
            DENIED  | false | 403 | error looking up service account ci/mine: serviceaccount "mine" not found
            DENIED  | false | 404 | namespaces "ci" not found
            INVALID | false | 400 | admission webhook "policy" denied the request
            INVALID | false | 422 | Pod "p" is invalid: spec.containers[0].image: Required value
            """)
    void theStatusAndTheMessageTellWhatToDo(CallRefusal.Kind kind, boolean inDoubt, int code, String message) {
        CallRefusal refusal = CallRefusal.ofStatus(code, message, Duration.ZERO);

        assertThat(refusal.kind()).isEqualTo(kind);
        assertThat(refusal.inDoubt()).isEqualTo(inDoubt);
    }
}
