package dev.podpool.runtime;

import static java.util.Objects.requireNonNull;

import ch.qos.logback.classic.Level;
import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** The {@code main} of every service. */
public final class Daemon {
    private Daemon() {}

    /** Call before the first logger is made. The file has a name of its own so that it never configures a user's program. */
    public static void configureLogging() {
        System.getProperties().putIfAbsent("logback.configurationFile", "dev/podpool/runtime/logback.xml");
        // Logback would log nothing, or everything, for a value that is empty or wrong. The check of settings names it.
        boolean json =
                System.getenv().getOrDefault("PODPOOL_LOG_FORMAT", "").strip().equalsIgnoreCase("json");
        System.getProperties().putIfAbsent("PODPOOL_LOG_FORMAT", json ? "json" : "text");
        Map.of("PODPOOL_LOG_LEVEL", "INFO", "PODPOOL_LIBRARY_LOG_LEVEL", "WARN").forEach((name, usual) -> {
            if (Level.toLevel(System.getenv(name), null) == null) {
                System.getProperties().putIfAbsent(name, usual);
            }
        });
    }

    /** Runs a service until a signal stops it. Exits with 1 if it cannot start or turns unhealthy. */
    public static void run(Function<ServiceSettings, Service> start) throws InterruptedException {
        configureLogging();
        var log = LoggerFactory.getLogger(Daemon.class);
        DeadThreads.watch();
        var stopping = new CountDownLatch(1);
        var running = new AtomicReference<Service>();
        // TLS and sealing are a third of the work in the JDK's own code, which stays in use where this cannot load.
        new Thread(AmazonCorrettoCryptoProvider::install, "crypto").start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            stopping.countDown();
            Optional.ofNullable(running.get()).ifPresent(Service::close);
        }));
        try {
            var clock = new ClockSteps(System::currentTimeMillis, System::nanoTime);
            running.set(start.apply(ServiceSettings.fromEnvironment()));
            while ((requireNonNull(running.get()).healthy() && !DeadThreads.any()) || stopping.getCount() == 0) {
                if (stopping.await(1, TimeUnit.SECONDS)) {
                    return;
                }
                Optional<Duration> step = clock.steppedBack();
                if (step.isPresent()) {
                    log.warn(
                            "Starting afresh, because this machine's clock has gone back by {} s",
                            step.get().toSeconds());
                    requireNonNull(running.getAndSet(null)).close();
                    running.set(start.apply(ServiceSettings.fromEnvironment()));
                }
            }
            log.error("Stopping, because only a restart can help");
        } catch (RuntimeException e) {
            log.error("Cannot start: {}", e.getMessage());
            log.debug("The failure in full", e);
        }
        System.exit(1);
    }
}
