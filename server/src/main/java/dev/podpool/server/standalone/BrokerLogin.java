package dev.podpool.server.standalone;

import static java.util.Objects.requireNonNull;

import dev.podpool.kafka.LocalLogin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The password that keeps other users of the machine out of a standalone's broker, and the files that hand it on. */
final class BrokerLogin implements AutoCloseable {
    static final String CLIENT_FILE = "client.properties";

    private static final Logger LOG = LoggerFactory.getLogger(BrokerLogin.class);
    private static final String PASSWORD_FILE = "kafka-password";
    private static final String MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule required";

    private final String password;
    private final Path note;
    private final String clientProperties;

    BrokerLogin(DataFolder data, int port, Map<String, String> environment) {
        password = data.read(PASSWORD_FILE).orElseGet(() -> {
            String made = UUID.randomUUID().toString();
            data.write(PASSWORD_FILE, made);
            return made;
        });
        if (!password.matches("[\\w-]{16,}")) {
            throw new IllegalArgumentException(data.path().resolve(PASSWORD_FILE)
                    + " needs at least 16 letters, digits, '-' or '_', and nothing else");
        }
        note = LocalLogin.note(environment, port);
        clientProperties = """
                bootstrap.servers=127.0.0.1:%d
                security.protocol=SASL_PLAINTEXT
                sasl.mechanism=PLAIN
                sasl.jaas.config=%s;""".formatted(port, login());
        data.write(CLIENT_FILE, clientProperties);
    }

    private String login() {
        return "%s username=\"podpool\" password=\"%s\"".formatted(MODULE, password);
    }

    /** The controller's port is closed too, since it takes an administrator's calls. */
    Map<String, String> brokerSettings() {
        String users = "%s user_podpool=\"%s\";".formatted(login(), password);
        return Map.of(
                "listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT",
                "inter.broker.listener.name", "PLAINTEXT",
                "sasl.enabled.mechanisms", "PLAIN",
                "sasl.mechanism.inter.broker.protocol", "PLAIN",
                "sasl.mechanism.controller.protocol", "PLAIN",
                "listener.name.plaintext.plain.sasl.jaas.config", users,
                "listener.name.controller.plain.sasl.jaas.config", users);
    }

    /** Lets this user's own programs log in with no settings. */
    void announce() {
        try {
            Files.createDirectories(requireNonNull(note.getParent()));
            DataFolder.writeSecretly(note, LocalLogin.textOf(clientProperties));
        } catch (IOException e) {
            LOG.info("Kafka producers will need PODPOOL_CLIENT_PROPERTIES, because {} cannot be written", note);
        }
    }

    /** The note of a standalone that had the port first is left alone. */
    @Override
    public void close() {
        try {
            if (Files.isReadable(note) && Files.readString(note).contains(password)) {
                Files.delete(note);
            }
        } catch (IOException e) {
            LOG.debug("{} stays, and counts for nothing once this process has ended", note, e);
        }
    }
}
