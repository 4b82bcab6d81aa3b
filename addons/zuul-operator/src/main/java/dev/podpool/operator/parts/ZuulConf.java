package dev.podpool.operator.parts;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.operator.plan.InvalidSpecException;
import dev.podpool.operator.plan.Ownership;
import dev.podpool.operator.plan.PartPlan;
import dev.podpool.operator.plan.SecretData;
import dev.podpool.operator.plan.ZuulObjects;
import dev.podpool.operator.resource.ZuulSpec;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** {@code zuul.conf}, and the secrets whose files it points to. */
final class ZuulConf {
    static final String TENANT_FOLDER = "/etc/zuul/tenant";
    static final String TENANT_KEY = "main.yaml";
    static final String SSHKEY_FOLDER = "/etc/zuul/sshkey";
    static final int WEB_PORT = 9000;
    static final int FINGER_PORT = 9079;
    static final int MONITORING_PORT = 9091;

    private static final String SECRET = "zuul-config";
    private static final String FILE = "zuul.conf";
    private static final String CONNECTIONS_FOLDER = "/etc/zuul/connections/";
    private static final String CONNECTION = "connection";
    private static final String SECRET_NAME = "secretName";
    private static final Set<String> KEY_FILES = Set.of("sshkey", "app_key");
    private static final Set<String> NOT_FOR_MERGERS =
            Set.of("count", "storageClassName", "storageSize", "resources", "nodeSelector", "tolerations");

    private final PartPlan part;
    private final ZooKeeperAccess zookeeper;
    private final IniFile ini = new IniFile();
    private final Map<String, String> connectionSecrets = new TreeMap<>();
    private final List<String> keyFileDigests = new ArrayList<>();

    ZuulConf(PartPlan part, String keystorePassword, String dburi) {
        this.part = part;
        this.zookeeper = ZooKeeperAccess.of(part);
        ZuulSpec spec = part.spec();
        ini.set("keystore", "password", keystorePassword)
                .set("zookeeper", "hosts", zookeeper.connectString())
                .set("zookeeper", "tls_ca", ZooKeeperAccess.CA)
                .set("zookeeper", "tls_cert", ZooKeeperAccess.CERTIFICATE)
                .set("zookeeper", "tls_key", ZooKeeperAccess.KEY)
                .set("scheduler", "tenant_config", TENANT_FOLDER + "/" + TENANT_KEY)
                .set("database", "dburi", dburi)
                .set("web", "listen_address", "0.0.0.0")
                .set("web", "port", String.valueOf(WEB_PORT))
                .set("web", "root", "http://zuul-web.%s:%d/".formatted(part.namespace(), WEB_PORT))
                .setIfGiven("web", "root", spec.web().root())
                .set("scheduler", "prometheus_port", String.valueOf(MONITORING_PORT))
                .set("executor", "prometheus_port", String.valueOf(MONITORING_PORT))
                .setIfGiven("launcher", "connection_filter", spec.launcher().connectionFilter())
                .setIfGiven("web", "status_url", spec.web().statusUrl())
                .set("fingergw", "port", String.valueOf(FINGER_PORT))
                .set("executor", "private_key_file", SSHKEY_FOLDER + "/sshkey")
                .set(
                        "executor",
                        "disk_limit_per_job",
                        String.valueOf(spec.executor().diskLimitPerJob()));
        spec.jobVolumes().stream()
                .collect(groupingBy(
                        job -> job.context() + "_" + job.access() + "_paths", mapping(ZuulConf::path, joining(":"))))
                .forEach((key, paths) -> ini.set("executor", key, paths));
        OpenFields.JSON.valueToTree(spec.merger()).properties().stream()
                .filter(option -> !NOT_FOR_MERGERS.contains(option.getKey()))
                .forEach(option ->
                        ini.setIfGiven("merger", option.getKey(), OpenFields.text(option.getValue(), "merger")));
        if (spec.connections().isEmpty()) {
            part.block("MissingField", "Add a connection to spec.connections");
        }
        new TreeMap<>(spec.connections()).forEach((name, options) -> section(CONNECTION, "connections", name, options));
        new TreeMap<>(spec.auth()).forEach((name, options) -> section("auth", "auth", name, options));
        refuseOldEscapes();
    }

    /** A value in the {@code zuul.conf} that is in use now: the last copy of a password whose secret was deleted. */
    static Optional<String> valueInUse(PartPlan part, String section, String key) {
        var option = Pattern.compile("(?m)^\\[%s]\n(?:\\w+=.*\n)*?%s=([^%%\n]+)$".formatted(section, key));
        return part.secret(SECRET)
                .text(FILE)
                .flatMap(text -> option.matcher(text).results().findFirst())
                .map(found -> found.group(1));
    }

    Secret secret() {
        return SecretData.EMPTY.with(FILE, ini.text(section -> true)).toSecret(SECRET);
    }

    /** Mounts the config. The pods restart only for the kinds of section that their program reads. */
    Workload mountIn(Workload workload, String... reads) {
        List<String> kinds = List.of(reads);
        zookeeper.mountIn(workload.secret(SECRET, SECRET, "/etc/zuul"));
        workload.restartOn(ini.text(section -> section.equals("zookeeper") || kinds.contains(section.split(" ")[0])));
        if (kinds.contains(CONNECTION)) {
            connectionSecrets.forEach(
                    (name, secret) -> workload.secret("connection-" + name, secret, CONNECTIONS_FOLDER + name));
            keyFileDigests.forEach(workload::restartOn);
        }
        return workload;
    }

    private void section(String kind, String field, String name, Map<String, JsonNode> options) {
        if (!name.matches("\\w[\\w.@+-]*")) {
            throw new InvalidSpecException(
                    "'%s' in spec.%s must be a name of letters, digits, dots, dashes and underscores"
                            .formatted(name, field));
        }
        String section = "%s \"%s\"".formatted(kind, name);
        String path = field + "." + name + ".";
        options.forEach((key, value) -> {
            if (!key.equals(SECRET_NAME) && !value.isNull()) {
                ini.set(section, key, OpenFields.text(value, path + key));
            }
        });
        if (!options.containsKey(SECRET_NAME)) {
            return;
        }
        String secret = OpenFields.text(options.get(SECRET_NAME), path + SECRET_NAME);
        SecretData data = part.require(path + SECRET_NAME, secret);
        boolean connection = kind.equals(CONNECTION);
        if (connection) {
            connectionSecrets.put(name, secret);
        }
        for (String key : data.keys()) {
            String text = data.text(key).orElse("");
            if (connection && KEY_FILES.contains(key)) {
                ini.set(section, key, CONNECTIONS_FOLDER + name + "/" + key);
                keyFileDigests.add(ZuulObjects.digest(text));
            } else if (!SecretData.isUtf8(text)) {
                throw new InvalidSpecException(
                        "%s in secret %s is not UTF-8 text, so it cannot go into zuul.conf".formatted(key, secret));
            } else {
                // A secret made from a file ends in a line break that is no part of the token.
                ini.set(section, key, text.strip());
            }
        }
    }

    /** The existing operator wrote values as they were, so its users doubled each % themselves. */
    private void refuseOldEscapes() {
        String old = part.observed()
                .get(Secret.class, SECRET)
                .filter(secret -> !Ownership.isManaged(secret))
                .flatMap(secret -> SecretData.of(secret).text(FILE))
                .orElse("");
        ini.sections()
                .forEach((section, options) -> options.forEach((key, value) -> {
                    if ((value.contains("%%") || value.contains("%("))
                            && old.contains("\n" + key + "=" + value + "\n")) {
                        part.block(
                                "InvalidConfig",
                                "%s of [%s] was written with %%%% or %%(...)s for the previous operator. Values are plain text now: give it as Zuul should read it"
                                        .formatted(key, section));
                    }
                }));
    }

    private static String path(ZuulSpec.JobVolume job) {
        if (!job.path().matches("/[^:\\n]*")) {
            throw new InvalidSpecException(
                    "The path '%s' in spec.jobVolumes must start with / and have no colon".formatted(job.path()));
        }
        return job.path();
    }
}
