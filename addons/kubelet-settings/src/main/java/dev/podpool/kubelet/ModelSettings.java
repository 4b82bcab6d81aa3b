package dev.podpool.kubelet;

import dev.podpool.runtime.Between;
import io.micronaut.context.annotation.ConfigurationProperties;
import io.micronaut.core.bind.annotation.Bindable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** The settings from which a {@link ModelSource} is made. */
@ConfigurationProperties("podpool")
public record ModelSettings(
        Optional<Path> model,
        Optional<String> modelCluster,
        Optional<String> modelContext,

        @Bindable(defaultValue = "30") @Between(least = 1, most = 86_400)
        int modelSeconds,

        @Bindable(defaultValue = "false") boolean kubeletDrift) {

    /** Empty unless {@code PODPOOL_MODEL} is set. */
    Optional<ModelSource> source() {
        return model.map(folder ->
                new ModelSource(folder, modelCluster, modelContext, kubeletDrift, Duration.ofSeconds(modelSeconds)));
    }
}
