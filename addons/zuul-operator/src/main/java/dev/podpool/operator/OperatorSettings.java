package dev.podpool.operator;

import dev.podpool.operator.parts.OperatorImages;
import io.micronaut.context.annotation.ConfigurationProperties;
import io.micronaut.core.bind.annotation.Bindable;
import java.util.Optional;

/**
 * The operator's own settings.
 *
 * @param operator whether a reconciler or {@code standalone} also runs the operator
 * @param operatorNamespaces those to serve, with commas or blanks between them; if empty, all
 */
@ConfigurationProperties("podpool")
public record OperatorSettings(
        @Bindable(defaultValue = "false") boolean operator,
        Optional<String> operatorNamespaces,
        Optional<String> operatorLeaseNamespace,
        Optional<String> operatorPodpoolImage,

        @Bindable(defaultValue = "docker.io/library/zookeeper:3.8.4")
        String operatorZookeeperImage,

        @Bindable(defaultValue = "docker.io/library/mariadb:11.4")
        String operatorMariadbImage) {

    OperatorImages images() {
        return new OperatorImages(operatorPodpoolImage, operatorZookeeperImage, operatorMariadbImage);
    }
}
