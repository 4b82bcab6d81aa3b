package dev.podpool.launcher;

import dev.podpool.runtime.Between;
import io.micronaut.context.annotation.ConfigurationProperties;
import io.micronaut.core.bind.annotation.Bindable;

/**
 * The launcher's own settings.
 *
 * @param calls how many calls to one cluster may be under way
 * @param stuckSeconds after how long a deletion counts as overdue
 */
@ConfigurationProperties("podpool.launcher")
public record LauncherSettings(
        @Bindable(defaultValue = "32") @Between(least = 1, most = 1000)
        int calls,

        @Bindable(defaultValue = "300") @Between(least = 1, most = 10_000_000)
        int stuckSeconds) {}
