package dev.podpool.operator.parts;

import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.resource.OtherOperators.PerconaXtraDBCluster;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The images that each release of Percona's operator was published with, newest first. Its CRD does not always name the
 * release, so each is known by a field that it added. Before 1.16, the operator made no database and no user.
 */
enum PerconaRelease {
    V1_19("passwordGenerationOptions", "8.4.7-7.1", "2.8.17", "xtrabackup:8.4.0-5.1"),
    V1_18("pmm/properties/customClusterName", "8.0.42-33.1", "2.8.15", "xtrabackup:8.0.35-34.1"),
    V1_17(
            "pmm/properties/livenessProbes",
            "8.0.41-32.1",
            "2.8.14",
            "xtradb-cluster-operator:1.17.0-pxc8.0-backup-pxb8.0.35"),
    V1_16("users", "8.0.39-30.1", "2.8.11", "xtradb-cluster-operator:1.16.1-pxc8.0-backup-pxb8.0.35");

    final String server;
    final String proxy;
    final String backup;

    private final String addedField;

    PerconaRelease(String addedField, String server, String proxy, String backup) {
        this.addedField = addedField;
        this.server = "percona/percona-xtradb-cluster:" + server;
        this.proxy = "percona/haproxy:" + proxy;
        this.backup = "percona/percona-" + backup;
    }

    static Optional<PerconaRelease> installed(PartPlan part) {
        return part.observed()
                .schemaOf(PerconaXtraDBCluster.class)
                .map(schema -> schema.at("/properties/spec/properties"))
                .flatMap(fields -> Stream.of(values())
                        .filter(release -> !fields.at("/" + release.addedField).isMissingNode())
                        .findFirst());
    }
}
