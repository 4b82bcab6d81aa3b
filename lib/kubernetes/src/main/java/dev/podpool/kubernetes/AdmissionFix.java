package dev.podpool.kubernetes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A change to a pod spec that podpool has generated, which makes a namespace admit the pod that it has refused. */
public enum AdmissionFix {
    /** Does without the one init container, which opens the claims to all users as root. */
    DROP_ROOT_HELPER("violates PodSecurity|security context constraint|denied (the )?request") {
        @Override
        public void apply(ObjectNode spec) {
            spec.remove("initContainers");
        }
    },

    /** Meets Pod Security's level restricted. It is not the default, because most CI images expect to be root. */
    RESTRICT("violates PodSecurity \"restricted") {
        @Override
        public void apply(ObjectNode spec) {
            ObjectNode pod = spec.withObjectProperty("securityContext")
                    .put("runAsNonRoot", true)
                    .put("runAsUser", USER);
            pod.putObject("seccompProfile").put("type", "RuntimeDefault");
            for (JsonNode container : spec.path("containers")) {
                ObjectNode context = ((ObjectNode) container).withObjectProperty("securityContext");
                if (!context.path("privileged").asBoolean()) {
                    context.put("allowPrivilegeEscalation", false)
                            .putObject("capabilities")
                            .putArray("drop")
                            .add("ALL");
                }
            }
        }
    },

    /** OpenShift gives the volumes to a group of the project's own, and refuses any other. */
    LEAVE_GROUP_TO_CLUSTER("securityContext.fsGroup: Invalid value") {
        @Override
        public void apply(ObjectNode spec) {
            spec.withObjectProperty("securityContext").remove("fsGroup");
        }
    };

    /** The user of a container that names none. Its image's own may be root, or a name, which a kubelet would refuse. */
    private static final int USER = 1000;

    private final String symptom;

    AdmissionFix(String symptom) {
        this.symptom = symptom;
    }

    public abstract void apply(ObjectNode spec);

    /** The fix that answers a refusal, unless it is among those already made. */
    public static Optional<AdmissionFix> answering(String refusal, Set<AdmissionFix> made) {
        return Stream.of(values())
                .filter(fix -> !made.contains(fix)
                        && Pattern.compile(fix.symptom).matcher(refusal).find())
                .findFirst();
    }
}
