package dev.podpool.operator.parts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.operator.plan.ClaimTemplate;
import dev.podpool.operator.plan.ClaimUpdates;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.resource.OtherOperators.PerconaXtraDBCluster;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.EnvVarBuilder;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Zuul's database. Once a managed one is chosen, its address in {@code zuul-db} keeps the choice with the data. */
final class DatabasePart {
    private static final String SECRET = "zuul-db";
    private static final String URI = "dburi";
    private static final String PASSWORD = "password";
    private static final String MARIADB = "zuul-db";
    private static final String CLUSTER = "db-cluster";
    private static final String PROXY = "db-cluster-haproxy";
    private static final String SIZE = "6G";
    private static final int MEMBERS = 3;
    private static final int PORT = 3306;
    private static final Pattern MANAGED_URI =
            Pattern.compile("(?:mysql|mariadb)\\+pymysql://zuul:(\\w+)@(%s|%s)/zuul".formatted(MARIADB, PROXY));

    private DatabasePart() {}

    /** Returns the URI for {@code zuul.conf}, after {@link #plan} has run. Without a database, the part is blocked. */
    static String uri(PartPlan part) {
        String external = part.spec().database().secretName();
        SecretData data = external.isEmpty() ? part.secret(SECRET) : part.require("database.secretName", external, URI);
        if (external.isEmpty() && data.text(URI).isEmpty()) {
            part.block("NoDatabase", "Zuul cannot start without a database");
        }
        return data.text(URI).orElse("").strip();
    }

    static void plan(PartPlan part, OperatorImages images) {
        if (!part.spec().database().secretName().isEmpty()) {
            uri(part);
            return;
        }
        SecretData kept = part.secret(SECRET);
        Optional<String> uri = kept.text(URI)
                .or(() -> ZuulConf.valueInUse(part, "database", URI).filter(MANAGED_URI.asMatchPredicate()))
                .or(() -> chooseHost(part).map(host -> managedUri(host, SecretData.newPassword(32))));
        if (uri.isEmpty()) {
            part.block(
                    "NoDatabase",
                    "Choose a database: set spec.database.secretName to a secret with the key dburi,"
                            + " or install the Percona XtraDB Cluster operator (1.16 or later),"
                            + " or set spec.database.allowUnsafeConfig to true for a single MariaDB");
            return;
        }
        Matcher managed = MANAGED_URI.matcher(uri.get().strip());
        if (!managed.matches()) {
            // The owner has put another database's address there.
            return;
        }
        part.keep(kept.with(URI, managedUri(managed.group(2), managed.group(1)))
                .with(PASSWORD, managed.group(1))
                .toSecret(SECRET));
        if (managed.group(2).equals(MARIADB)) {
            mariadb(part, images);
        } else {
            percona(part);
        }
    }

    /** Zuul tells MariaDB from MySQL by this dialect, when it chooses the hints for its queries. */
    private static String managedUri(String host, String password) {
        return "%s+pymysql://zuul:%s@%s/zuul".formatted(host.equals(MARIADB) ? "mariadb" : "mysql", password, host);
    }

    private static Optional<String> chooseHost(PartPlan part) {
        if (hasPercona(part)) {
            return Optional.of(PROXY);
        }
        return part.spec().database().allowUnsafeConfig() ? Optional.of(MARIADB) : Optional.empty();
    }

    private static boolean hasPercona(PartPlan part) {
        return PerconaRelease.installed(part).isPresent();
    }

    private static void mariadb(PartPlan part, OperatorImages images) {
        Workload server = new Workload(part, MARIADB, part.labels("mariadb", MARIADB), "mariadb", images.mariadb())
                .runAs(999)
                .placed(part.spec().database())
                .port("mysql", PORT)
                .env("MARIADB_DATABASE", "zuul")
                .env("MARIADB_USER", "zuul")
                .env("MARIADB_ROOT_HOST", "localhost")
                .env(List.of(password("MARIADB_PASSWORD"), password("MARIADB_ROOT_PASSWORD")))
                .claim(claim(part, "data"), "/var/lib/mysql")
                .readyWhen(new ProbeBuilder()
                        .withNewTcpSocket()
                        .withNewPort(PORT)
                        .endTcpSocket()
                        .withPeriodSeconds(5)
                        .build());
        part.want(server.service("ClusterIP", PORT));
        part.want(server.statefulSet(1, Workload.PARALLEL));
    }

    private static EnvVar password(String variable) {
        return new EnvVarBuilder()
                .withName(variable)
                .withNewValueFrom()
                .withNewSecretKeyRef(PASSWORD, SECRET, false)
                .endValueFrom()
                .build();
    }

    /** An existing cluster is left to its owner and to Percona's operator: writing it again could undo an upgrade. */
    private static void percona(PartPlan part) {
        ClaimTemplate claim = claim(part, "datadir");
        boolean classExists = ClaimUpdates.follow(part, claim, CLUSTER + "-pxc", MEMBERS);
        Optional<PerconaXtraDBCluster> existing = part.observed().get(PerconaXtraDBCluster.class, CLUSTER);
        if (existing.isEmpty() && !hasPercona(part)) {
            part.block(
                    "NoDatabase",
                    "Secret zuul-db points to a Percona cluster: install the Percona XtraDB Cluster operator (1.16 or later)");
            return;
        }
        if (existing.isEmpty() && classExists) {
            part.want(perconaCluster(part, claim));
        }
        if (existing.map(PerconaXtraDBCluster::getStatus)
                .filter(status -> status.path("state").asText().equals("ready"))
                .isEmpty()) {
            part.waitFor("PerconaXtraDBCluster %s is not ready; Percona's operator must watch this namespace"
                    .formatted(CLUSTER));
        }
    }

    private static PerconaXtraDBCluster perconaCluster(PartPlan part, ClaimTemplate claim) {
        ZuulSpec.DatabaseSpec wanted = part.spec().database();
        PerconaRelease release = PerconaRelease.installed(part).orElseThrow();
        var volume = OpenFields.JSON.valueToTree(claim.toTemplate().getSpec());
        ObjectNode spec = OpenFields.JSON.createObjectNode().put("secretsName", CLUSTER + "-secrets");
        members(spec.putObject("pxc"), release.server, wanted, OpenFields.resources(wanted))
                .putObject("volumeSpec")
                .set("persistentVolumeClaim", volume);
        members(spec.putObject("haproxy"), release.proxy, wanted, new ResourceRequirements())
                .put("enabled", true);
        ObjectNode backup = spec.putObject("backup").put("image", release.backup);
        backup.putObject("storages")
                .putObject("claim")
                .put("type", "filesystem")
                .putObject("volume")
                .set("persistentVolumeClaim", volume);
        backup.putArray("schedule")
                .addObject()
                .put("name", "daily")
                .put("schedule", "0 0 * * *")
                .put("keep", 5)
                .put("storageName", "claim");
        ObjectNode user = spec.putArray("users").addObject().put("name", "zuul");
        user.putArray("dbs").add("zuul");
        user.putArray("hosts").add("%");
        user.putArray("grants").add("ALL");
        user.putObject("passwordSecretRef").put("name", SECRET).put("key", PASSWORD);
        var cluster = new PerconaXtraDBCluster();
        cluster.setMetadata(Workload.metadata(CLUSTER, part.labels("zuul", CLUSTER)));
        cluster.setSpec(spec);
        return cluster;
    }

    private static ObjectNode members(
            ObjectNode group, String image, ZuulSpec.DatabaseSpec wanted, ResourceRequirements resources) {
        boolean small = wanted.allowUnsafeConfig();
        group.put("size", MEMBERS).put("image", image);
        group.set("nodeSelector", OpenFields.JSON.valueToTree(wanted.nodeSelector()));
        group.set("tolerations", OpenFields.JSON.valueToTree(wanted.tolerations()));
        group.putObject("affinity").put("antiAffinityTopologyKey", small ? "none" : "kubernetes.io/hostname");
        if (!resources.equals(new ResourceRequirements())) {
            group.set("resources", OpenFields.JSON.valueToTree(resources));
        } else if (!small) {
            group.putObject("resources")
                    .putObject("requests")
                    .put("memory", "1G")
                    .put("cpu", "600m");
        }
        return group;
    }

    private static ClaimTemplate claim(PartPlan part, String name) {
        return new ClaimTemplate(name, part.spec().database().storageClassName(), SIZE);
    }
}
