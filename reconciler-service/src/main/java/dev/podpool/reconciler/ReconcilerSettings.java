package dev.podpool.reconciler;

import io.micronaut.context.annotation.ConfigurationProperties;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The reconciler's own settings.
 *
 * @param config the file or folder to watch
 * @param secureConfig Nodepool's secure file
 */
@ConfigurationProperties("podpool")
public record ReconcilerSettings(Optional<Path> config, Optional<Path> secureConfig) {}
