package dev.podpool.config;

import dev.podpool.config.yaml.Scalars;
import dev.podpool.config.yaml.YamlSection;
import dev.podpool.config.yaml.YamlValue;
import dev.podpool.events.ZooKeeper;
import dev.podpool.events.ZooKeeperServer;
import java.util.List;
import java.util.Optional;

/** Reads the {@code zookeeper-} keys. Each one in the secure file replaces the config's own. */
final class ZooKeeperSettings {
    private ZooKeeperSettings() {}

    static Optional<ZooKeeper> read(Fragments top, Fragments secure) {
        List<ZooKeeperServer> ownServers = servers(top);
        List<ZooKeeperServer> secureServers = servers(secure);
        var zooKeeper = new ZooKeeper(secureServers.isEmpty() ? ownServers : secureServers, null, null, null, 10.0);
        for (Fragments source : List.of(top, secure)) {
            source.single("zookeeper-timeout")
                    .flatMap(timeout -> timeout.as(Scalars::positive))
                    .ifPresent(zooKeeper::setTimeoutSeconds);
            source.single("zookeeper-tls").ifPresent(tls -> tls(tls, zooKeeper));
        }
        return Optional.of(zooKeeper).filter(settings -> !settings.getServers().isEmpty());
    }

    private static List<ZooKeeperServer> servers(Fragments source) {
        return source.single("zookeeper-servers").stream()
                .flatMap(list -> list.sections("a ZooKeeper server").stream())
                .map(ZooKeeperSettings::server)
                .toList();
    }

    private static ZooKeeperServer server(YamlSection section) {
        var server = new ZooKeeperServer(
                section.require("host").text().orElse(""),
                section.get("port").as(Scalars.integer(1, 65_535)).orElse(2281),
                section.get("chroot").as(ZooKeeperSettings::chroot).orElse(""));
        section.finish();
        return server;
    }

    private static String chroot(String path) {
        Scalars.check(path.isEmpty() || path.startsWith("/"), "must start with /");
        return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    }

    private static void tls(YamlValue value, ZooKeeper zooKeeper) {
        YamlSection tls = value.section("zookeeper-tls");
        tls.require("cert").text().ifPresent(zooKeeper::setCert);
        tls.require("key").text().ifPresent(zooKeeper::setKey);
        tls.require("ca").text().ifPresent(zooKeeper::setCa);
        tls.finish();
    }
}
