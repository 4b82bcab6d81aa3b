package dev.podpool.zuul.statsd;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.podpool.api.nodepool.NodepoolTerms;
import dev.podpool.door.View;
import dev.podpool.events.Node;
import dev.podpool.kafka.Follower;
import dev.podpool.kafka.Kafka;
import dev.podpool.kafka.Topic;
import dev.podpool.runtime.Loop;
import dev.podpool.runtime.Service;
import dev.podpool.runtime.ServiceSettings;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends Nodepool's statsd metrics once a second: what has happened, and the gauges that have changed. */
public final class Statsd implements Service, View.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Statsd.class);
    private static final int MAX_PACKET = 512;

    /** All gauges are sent again this often, for a statsd that has restarted or dropped a packet. */
    private static final int TICKS_PER_REFRESH = 60;

    private final String host;
    private final int port;
    private final View view;
    private final BooleanSupplier speaks;
    private final StatsdLaunches launches;
    private final Follower reports;
    private final Map<String, Double> sent = new HashMap<>();
    private final Loop clock = new Loop("statsd");
    private volatile boolean speaking;
    private long ticks;

    /**
     * Empty unless {@code STATSD_HOST} or {@code STATSD_PORT} is set.
     *
     * @param speaks true in one replica at a time, once its view has caught up
     */
    public static Optional<Statsd> start(ServiceSettings settings, View view, BooleanSupplier speaks) {
        Optional<String> host = settings.get("STATSD_HOST");
        if (host.isEmpty() && settings.get("STATSD_PORT").isEmpty()) {
            return Optional.empty();
        }
        int port = settings.number("STATSD_PORT", 8125, 1, 65_535);
        var statsd = new Statsd(settings.kafka(), host.orElse("localhost").strip(), port, view, speaks);
        view.observe(statsd);
        statsd.clock.every(Duration.ofSeconds(1), statsd::tick);
        return Optional.of(statsd);
    }

    private Statsd(Kafka kafka, String host, int port, View view, BooleanSupplier speaks) {
        this.host = host;
        this.port = port;
        this.view = view;
        this.speaks = speaks;
        launches = new StatsdLaunches(view);
        reports = Follower.fromNow(kafka, launches, Topic.NODE_STATUS);
    }

    @Override
    public void nodeChanged(@Nullable Node before, Node after) {
        if (speaking) {
            launches.note(before, after);
        }
    }

    private void tick() {
        boolean refresh = ticks++ % TICKS_PER_REFRESH == 0;
        try {
            speaking = speaks.getAsBoolean();
            if (refresh || !speaking) {
                sent.replaceAll((name, value) -> Double.NaN);
            }
            List<String> lines = speaking ? changedGauges() : new ArrayList<>();
            lines.addAll(launches.take());
            send(lines);
        } catch (IOException | RuntimeException e) {
            if (refresh) {
                LOG.warn("Cannot send to statsd at {}:{}: {}", host, port, e.toString());
            }
        }
    }

    private List<String> changedGauges() {
        List<String> lines = new ArrayList<>();
        view.config().ifPresent(inForce -> {
            Map<String, Double> gauges = StatsdGauges.of(inForce.getConfig(), view.nodes(), view.requests());
            // statsd keeps a gauge's last value, so one that has gone is told as 0.
            sent.keySet().stream().filter(name -> !gauges.containsKey(name)).forEach(name -> lines.add(name + ":0|g"));
            gauges.forEach((name, value) -> {
                if (!value.equals(sent.get(name))) {
                    lines.add(name + ":" + NodepoolTerms.amount(value) + "|g");
                }
            });
            sent.clear();
            sent.putAll(gauges);
        });
        return lines;
    }

    private void send(List<String> lines) throws IOException {
        List<StringBuilder> packets = new ArrayList<>();
        for (String line : lines) {
            String metric = "nodepool." + line;
            if (packets.isEmpty() || packets.get(packets.size() - 1).length() + metric.length() >= MAX_PACKET) {
                packets.add(new StringBuilder(metric));
            } else {
                packets.get(packets.size() - 1).append('\n').append(metric);
            }
        }
        try (var socket = new DatagramSocket()) {
            for (StringBuilder packet : packets) {
                byte[] bytes = packet.toString().getBytes(US_ASCII);
                socket.send(new DatagramPacket(bytes, bytes.length, InetAddress.getByName(host), port));
            }
        }
    }

    @Override
    public boolean ready() {
        return true;
    }

    @Override
    public boolean healthy() {
        return clock.alive() && reports.running();
    }

    @Override
    public void close() {
        clock.stop(reports::close);
    }
}
