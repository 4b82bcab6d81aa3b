package dev.podpool.launcher.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.podpool.client.Configs;
import dev.podpool.formats.KubernetesNames;
import dev.podpool.kubernetes.PodReference;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The versions of what a pod reads when it starts: secrets, config maps, and the launcher's variables. An input is named
 * like {@code secrets/NAME}. Only an object's metadata is asked for, never its content.
 */
public record PodInputs(ApiServer api, Map<String, String> environment) {
    private static final String VARIABLES = "variables/";

    /** @param namespace null if it is new, and so holds nothing yet */
    static Set<String> of(JsonNode spec, @Nullable String namespace) {
        Stream<String> objects = PodReference.in(spec).stream()
                .filter(reference -> namespace != null
                        && !reference.resource().equals(PodReference.CLAIMS)
                        && KubernetesNames.isDnsSubdomain(reference.name()))
                .map(reference -> reference.resource() + "/" + reference.name());
        Stream<String> variables =
                Configs.VARIABLE.matcher(spec.toString()).results().map(use -> VARIABLES + use.group(1));
        return Stream.concat(objects, variables).collect(Collectors.toSet());
    }

    /** Leaves out the inputs whose version cannot be read now. max-ready-age still bounds the age of their pods. */
    public CompletableFuture<Map<String, String>> versions(String namespace, Set<String> inputs) {
        return PartCalls.all(inputs.stream()
                        .map(input -> version(namespace, input)
                                .thenApply(version -> version.map(found -> Map.entry(input, found))))
                        .toList())
                .thenApply(found -> found.stream()
                        .flatMap(Optional::stream)
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    private CompletableFuture<Optional<String>> version(String namespace, String input) {
        if (input.startsWith(VARIABLES)) {
            // Whoever can read this digest on the pod can also read the value beside it.
            return completedFuture(Optional.ofNullable(environment.get(input.substring(VARIABLES.length())))
                    .map(value -> UUID.nameUUIDFromBytes(value.getBytes(UTF_8)).toString()));
        }
        return api.readMetadata(ApiServer.core(namespace, input))
                .thenApply(object ->
                        Optional.of(object.at("/metadata/resourceVersion").asText()))
                .exceptionally(failure -> Optional.of("absent")
                        .filter(absent -> CallRefusedException.refusal(failure).code() == 404));
    }
}
