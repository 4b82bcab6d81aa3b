package dev.podpool.system.kubeconfig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ServerSocketFactory;

/** An HTTP and SOCKS 5 proxy that leads to one port on loopback, whatever it is asked for. */
final class LoopbackProxy implements AutoCloseable {
    final AtomicInteger tunnels = new AtomicInteger();

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int target;
    private final String login;

    /** @param login {@code USER:PASSWORD}, or empty if it wants none */
    LoopbackProxy(ServerSocketFactory sockets, int target, String login) throws IOException {
        this.listener = sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        this.target = target;
        this.login = login;
        background(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                background(() -> serve(client));
            }
        });
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    private void serve(Socket client) throws IOException {
        try (client) {
            var in = new DataInputStream(client.getInputStream());
            OutputStream out = client.getOutputStream();
            if (in.read() == 5 ? socks(in, out) : http(in, out)) {
                tunnels.incrementAndGet();
                try (var server = new Socket(InetAddress.getLoopbackAddress(), target)) {
                    background(() -> {
                        try (server) {
                            in.transferTo(server.getOutputStream());
                        }
                    });
                    server.getInputStream().transferTo(out);
                }
            }
        }
    }

    private boolean http(DataInputStream in, OutputStream out) throws IOException {
        var head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            head.append((char) in.readUnsignedByte());
        }
        boolean allowed = head.toString().contains(Base64.getEncoder().encodeToString(login.getBytes(UTF_8)));
        out.write(("HTTP/1.1 " + (allowed ? "200 OK" : "407 No\r\nConnection: close") + "\r\n\r\n").getBytes(UTF_8));
        return allowed;
    }

    private boolean socks(DataInputStream in, OutputStream out) throws IOException {
        counted(in);
        out.write(new byte[] {5, (byte) (login.isEmpty() ? 0 : 2)});
        if (!login.isEmpty()) {
            in.skipNBytes(1);
            boolean allowed = login.equals(counted(in) + ":" + counted(in));
            out.write(new byte[] {1, (byte) (allowed ? 0 : 1)});
            if (!allowed) {
                return false;
            }
        }
        in.skipNBytes(3);
        int addressType = in.read();
        in.skipNBytes((addressType == 1 ? 4 : addressType == 4 ? 16 : in.read()) + 2);
        out.write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
        return true;
    }

    private static String counted(DataInputStream in) throws IOException {
        return new String(in.readNBytes(in.readUnsignedByte()), UTF_8);
    }

    private interface Work {
        void run() throws IOException;
    }

    private void background(Work work) {
        var unused = threads.submit(() -> {
            work.run();
            return null;
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
