package dev.podpool.request;

import dev.podpool.client.SealingKey;
import dev.podpool.door.AllocatorLink;
import dev.podpool.door.DoorService;
import dev.podpool.door.Doors;
import dev.podpool.kafka.Kafka;
import dev.podpool.request.access.StaticTokens;
import dev.podpool.request.history.KafkaLogReader;
import dev.podpool.request.history.LogReader;
import dev.podpool.request.limits.TenantLimits;
import dev.podpool.request.metrics.PoolMetrics;
import dev.podpool.request.streams.AllocatorService;
import dev.podpool.request.usage.DailySums;
import dev.podpool.runtime.MetricsText;
import dev.podpool.runtime.ServiceGroup;
import dev.podpool.runtime.ServiceSettings;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micronaut.context.annotation.Bean;
import io.micronaut.context.annotation.Factory;
import jakarta.inject.Singleton;

/** The parts of the request service that are plain Java. Micronaut closes each before those that it is made from. */
@Factory
final class RequestFactory {
    @Singleton
    StaticTokens tokens(RequestSettings settings) {
        return settings.secrets().tokens();
    }

    @Singleton
    SealingKey sealingKey(RequestSettings settings) {
        return settings.secrets().sealingKey();
    }

    @Singleton
    @Bean(preDestroy = "close")
    AllocatorLink link(Kafka kafka) {
        return new AllocatorLink(kafka);
    }

    @Singleton
    @Bean(preDestroy = "close")
    DoorService doors(
            ServiceSettings settings,
            AllocatorLink link,
            SealingKey key,
            AllocatorService allocator,
            MeterRegistry metrics) {
        allocator.compareWith(link);
        var doors = new ServiceGroup();
        try {
            var findings = Doors.open(doors, settings, link, key, allocator::isActive, metrics);
            doors.awaitStart();
            return new OpenDoors(doors, findings);
        } catch (RuntimeException e) {
            doors.close();
            throw e;
        }
    }

    @Singleton
    MetricsText metricsText(AllocatorLink link, AllocatorService allocator, PrometheusMeterRegistry metrics) {
        return new PoolMetrics(link, allocator::isActive, metrics)::scrape;
    }

    @Singleton
    TenantLimits tenantLimits(RequestSettings settings) {
        return new TenantLimits(settings.tenantRatePercent() / 100.0, System::nanoTime);
    }

    @Singleton
    LogReader.Source logs(Kafka kafka) {
        return KafkaLogReader.of(kafka);
    }

    @Singleton
    @Bean(preDestroy = "close")
    DailySums dailySums(Kafka kafka, AllocatorLink link, AllocatorService allocator) {
        return new DailySums(kafka, link, allocator::isActive);
    }
}
