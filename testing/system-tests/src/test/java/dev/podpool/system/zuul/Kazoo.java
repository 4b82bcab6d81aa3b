package dev.podpool.system.zuul;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.testbed.Programs;
import dev.podpool.testbed.TlsZooKeeper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;

/** A session of the real kazoo, the library that Zuul and Nodepool use. Paths are below {@code /nodepool}. */
public final class Kazoo implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();

    private final String root;
    private final Process process;
    private final Writer calls;
    private final BufferedReader answers;

    public Kazoo(TlsZooKeeper server, String chroot, int timeoutSeconds) {
        root = chroot + "/nodepool/";
        List<String> command = Programs.withTools(
                List.of("kazoo"),
                "/usr/bin/python3",
                Programs.home()
                        .resolve("testing/system-tests/src/test/resources/dev/podpool/system/zuul/kazoo_remote.py")
                        .toString(),
                server.address(),
                server.cert().toString(),
                server.key().toString(),
                server.ca().toString(),
                String.valueOf(timeoutSeconds));
        try {
            process = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        calls = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** Returns the name that the znode got. */
    String createSequential(String prefix, Object content) {
        return call("create", root + prefix, content.toString(), true, false).asText();
    }

    String createEphemeral(String prefix, JsonNode content) {
        return call("create", root + prefix, content.toString(), true, true).asText();
    }

    /** An empty object if there is no such znode. */
    ObjectNode get(String path) {
        try {
            return (ObjectNode) JSON.readTree(call("get", root + path).asText("{}"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void put(String path, JsonNode content) {
        call("put", root + path, content.toString());
    }

    void delete(String path) {
        call("delete", root + path);
    }

    List<String> children(String path) {
        List<String> names = new ArrayList<>();
        call("children", root + path).forEach(name -> names.add(name.asText()));
        return names;
    }

    boolean tryLock(String path) {
        return call("lock", root + path).asBoolean();
    }

    void unlock(String path) {
        call("unlock", root + path);
    }

    private synchronized JsonNode call(Object... nameAndArguments) {
        try {
            calls.write(JSON.writeValueAsString(nameAndArguments) + "\n");
            calls.flush();
            JsonNode answer = JSON.readTree(answers.readLine());
            if (answer.has("error")) {
                throw new IllegalStateException(answer.get("error").asText());
            }
            return answer.get("result");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Dies without a word, so that its locks last until its session times out. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() throws IOException {
        if (process.isAlive()) {
            calls.close();
            process.onExit().join();
        }
    }
}
