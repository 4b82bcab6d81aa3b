package dev.podpool.kubernetes;

import static dev.podpool.kubernetes.KubeconfigPart.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.podpool.kubernetes.Contexts.Unusable;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/**
 * A kubeconfig's {@code exec} program, which prints credentials.
 *
 * @param variables those that it gets beside this process's own
 * @param interactive whether it may talk to the person at the terminal
 */
record CredentialPlugin(
        KubeconfigPart exec, List<String> command, Map<String, String> variables, boolean interactive, Duration limit)
        implements Supplier<ClusterLogin> {
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final Duration LIMIT_FOR_A_PERSON = Duration.ofMinutes(5);
    private static final int MAX_OUTPUT = 1 << 20;
    private static final int MAX_QUOTED = 500;

    static CredentialPlugin of(KubeContext context) {
        KubeconfigPart exec = context.user.child("/exec");
        String program = exec.text("command").orElseThrow(() -> exec.fault("has an exec without a command"));
        List<String> command = new ArrayList<>();
        command.add(program.contains("/") ? exec.file().resolveSibling(program).toString() : program);
        exec.fields().path("args").forEach(argument -> command.add(argument.asText()));

        String mode = exec.text("interactiveMode").orElse("IfAvailable");
        boolean interactive = !mode.equals("Never") && hasTerminal();
        if (mode.equals("Always") && !interactive) {
            throw exec.fault("has a credential plugin that needs a terminal, and podpool has none");
        }
        // A variable that is inherited keeps its bytes, whatever the locale.
        Map<String, String> variables = new HashMap<>(context.environment());
        variables.entrySet().removeAll(System.getenv().entrySet());
        for (JsonNode variable : exec.fields().path("env")) {
            variables.put(variable.path("name").asText(), variable.path("value").asText(""));
        }
        variables.put(
                "KUBERNETES_EXEC_INFO", question(context, exec, interactive).toString());
        return new CredentialPlugin(exec, command, variables, interactive, interactive ? LIMIT_FOR_A_PERSON : LIMIT);
    }

    /** The JDK's console tells this in one way before release 22, and in another since. */
    private static boolean hasTerminal() {
        try {
            return new ProcessBuilder("/bin/sh", "-c", "test -t 0")
                            .redirectInput(Redirect.INHERIT)
                            .start()
                            .onExit()
                            .join()
                            .exitValue()
                    == 0;
        } catch (IOException noShell) {
            return false;
        }
    }

    private static ObjectNode question(KubeContext context, KubeconfigPart exec, boolean interactive) {
        String version = exec.text("apiVersion").orElseThrow(() -> exec.fault("has an exec without an apiVersion"));
        ObjectNode question =
                JSON.createObjectNode().put("kind", "ExecCredential").put("apiVersion", version);
        ObjectNode spec = question.putObject("spec");
        if (exec.flag("provideClusterInfo")) {
            ObjectNode cluster = spec.putObject("cluster");
            for (String field : List.of("server", "tls-server-name", "proxy-url")) {
                context.cluster.text(field).ifPresent(text -> cluster.put(field, text));
            }
            for (String field : List.of("insecure-skip-tls-verify", "disable-compression")) {
                if (context.cluster.flag(field)) {
                    cluster.put(field, true);
                }
            }
            context.certificateAuthority()
                    .ifPresent(pem -> cluster.put("certificate-authority-data", pem.getBytes(UTF_8)));
            cluster.putNull("config");
            for (JsonNode extension : context.cluster.fields().path("extensions")) {
                if (extension.path("name").asText().equals("client.authentication.k8s.io/exec")) {
                    cluster.set("config", extension.get("extension"));
                }
            }
        }
        spec.put("interactive", interactive);
        return question;
    }

    @Override
    public ClusterLogin get() {
        try {
            JsonNode answer = JSON.readTree(run());
            var status = new KubeconfigPart(exec.file(), exec.name(), answer.path("status"));
            Optional<String> certificate = status.text("clientCertificateData")
                    .map(chain -> chain + "\n" + status.text("clientKeyData").orElse(""));
            if (status.text("token").isEmpty() && certificate.isEmpty()) {
                throw failed("printed neither a token nor a certificate");
            }
            String version = exec.text("apiVersion").orElse("");
            if (!answer.path("apiVersion").asText(version).equals(version)) {
                throw failed("answered in another version than " + version);
            }
            return new ClusterLogin(
                    status.text("token"),
                    certificate,
                    status.text("expirationTimestamp")
                            .map(time -> OffsetDateTime.parse(time).toInstant())
                            .orElse(Instant.MAX));
        } catch (IOException | DateTimeParseException e) {
            // What it printed is not quoted, since it may hold a token.
            throw failed("printed something that is not an ExecCredential");
        }
    }

    private String run() {
        Process process = start();
        CompletableFuture<String> output = read(process.getInputStream());
        CompletableFuture<String> errors = read(process.getErrorStream());
        try {
            process.getOutputStream().close();
            process.onExit().thenCombine(output, (ended, text) -> text).get(limit.toMillis(), MILLISECONDS);
            if (process.exitValue() == 0) {
                return output.join();
            }
            // A child that the plugin has left behind may keep its standard error open.
            String said = errors.completeOnTimeout("", 1_000, MILLISECONDS)
                    .join()
                    .strip()
                    .replaceAll("[\\s\\p{Cc}]+", " ");
            throw failed("ended with exit code " + process.exitValue()
                    + (said.isEmpty() ? "" : ": " + said.substring(Math.max(0, said.length() - MAX_QUOTED))));
        } catch (TimeoutException | ExecutionException | IOException e) {
            stop(process);
            throw failed("did not end within " + limit.toSeconds() + " s");
        } catch (InterruptedException e) {
            stop(process);
            Thread.currentThread().interrupt();
            // This is no failure of the plugin's, so the cache does not keep it for other callers.
            throw new KubernetesClientException("stopped while waiting for the credential plugin " + command.get(0));
        }
    }

    private Process start() {
        var builder = new ProcessBuilder(command);
        if (interactive) {
            builder.redirectInput(Redirect.INHERIT).redirectError(Redirect.INHERIT);
        }
        try {
            builder.environment().putAll(variables);
            return builder.start();
        } catch (IOException | IllegalArgumentException e) {
            throw failed("cannot be started: it is not installed, or not executable"
                    + exec.text("installHint").map(hint -> ". " + hint.strip()).orElse(""));
        }
    }

    private static void stop(Process process) {
        List<ProcessHandle> children = process.descendants().toList();
        process.toHandle().destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    /** Keeps the start of the stream, and reads on so that the plugin never blocks on a full pipe. */
    private static CompletableFuture<String> read(InputStream stream) {
        var text = new CompletableFuture<String>();
        var reader = new Thread(
                () -> {
                    try (stream) {
                        text.complete(new String(stream.readNBytes(MAX_OUTPUT), UTF_8));
                        stream.transferTo(OutputStream.nullOutputStream());
                    } catch (IOException closed) {
                        text.complete("");
                    }
                },
                "credential-plugin");
        reader.setDaemon(true);
        reader.start();
        return text;
    }

    private Unusable failed(String predicate) {
        return new Unusable(
                "the credential plugin %s of user '%s' %s".formatted(command.get(0), exec.name(), predicate));
    }

    /** The arguments and variables are left out, since they may be secrets. */
    @Override
    public String toString() {
        return command.get(0);
    }
}
