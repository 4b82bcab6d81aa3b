package dev.podpool.system.launcher;

import dev.podpool.testbed.Cluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes TCP from loopback to a real server, to break connections under TLS and WebSockets as a network does. */
public final class Relay implements AutoCloseable {
    public enum Fault {
        NONE,
        /** The server goes away right after the next thing that it says. */
        CUT,
        /** Nothing arrives any more, either way, and nobody is told. */
        SILENCE
    }

    private static final class Link {
        volatile Fault fault = Fault.NONE;
    }

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Link> links = new CopyOnWriteArrayList<>();
    private final ServerSocket listener;
    private final URI upstream;

    Relay(Cluster cluster) throws IOException {
        this(URI.create(cluster.admin().getConfiguration().getMasterUrl()));
    }

    public Relay(URI upstream) throws IOException {
        this.upstream = upstream;
        listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        threads.execute(this::accept);
    }

    public String address() {
        return upstream.getScheme() + "://127.0.0.1:" + listener.getLocalPort();
    }

    /** Strikes the connections that are open. Later ones work. */
    public void strike(Fault fault) {
        links.forEach(link -> link.fault = fault);
        links.clear();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server;
                try {
                    server = new Socket(upstream.getHost(), upstream.getPort());
                } catch (ConnectException down) {
                    client.close();
                    continue;
                }
                var link = new Link();
                links.add(link);
                threads.execute(() -> pass(client, server, link, false));
                threads.execute(() -> pass(server, client, link, true));
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static void pass(Socket from, Socket to, Link link, boolean answers) {
        try (from;
                to) {
            var buffer = new byte[64 << 10];
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                if (link.fault != Fault.SILENCE) {
                    to.getOutputStream().write(buffer, 0, length);
                }
                if (link.fault == Fault.CUT && answers) {
                    return;
                }
            }
        } catch (IOException closed) {
            // The other direction has ended the connection.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
