package dev.podpool.runtime;

import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.TopicSetup;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micronaut.context.annotation.Factory;
import io.micronaut.context.annotation.Secondary;
import jakarta.inject.Singleton;

/** The beans that any service can have. A process in which nobody asks for {@link Kafka} never connects to one. */
@Factory
final class RuntimeFactory {
    @Singleton
    TopicSetup.TopicLimits topics(ServiceSettings settings) {
        return TopicSetup.ensure(settings.kafka());
    }

    /** Asking for their limits makes the topics exist first. */
    @Singleton
    Kafka kafka(ServiceSettings settings, TopicSetup.TopicLimits unused) {
        return settings.kafka();
    }

    @Singleton
    @Secondary
    MetricsText metricsText(PrometheusMeterRegistry registry) {
        return registry::scrape;
    }
}
