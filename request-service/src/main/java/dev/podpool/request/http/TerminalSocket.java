package dev.podpool.request.http;

import static io.micronaut.security.rules.SecurityRule.IS_AUTHENTICATED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.podpool.api.NewCommand;
import dev.podpool.api.TerminalProtocol;
import dev.podpool.commands.CommandEnd;
import dev.podpool.commands.CommandException;
import dev.podpool.commands.Invocation;
import dev.podpool.commands.PodCommand;
import dev.podpool.commands.PodTerminal;
import dev.podpool.commands.StopSignal;
import dev.podpool.request.access.Caller;
import io.micronaut.http.annotation.QueryValue;
import io.micronaut.security.annotation.Secured;
import io.micronaut.websocket.WebSocketSession;
import io.micronaut.websocket.annotation.OnClose;
import io.micronaut.websocket.annotation.OnError;
import io.micronaut.websocket.annotation.OnMessage;
import io.micronaut.websocket.annotation.OnOpen;
import io.micronaut.websocket.annotation.ServerWebSocket;
import io.micronaut.websocket.exceptions.WebSocketException;
import io.swagger.v3.oas.annotations.Hidden;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Passes a terminal between a client and a node, as {@link TerminalProtocol} describes. */
@ServerWebSocket("/v1/nodes/{node}/terminal")
@Secured(IS_AUTHENTICATED)
@Hidden
final class TerminalSocket {
    private static final int MAX_UNREAD_BYTES = 512 << 10;
    private static final int OPENING_SECONDS = 20;
    private static final byte[] CLOSED = new byte[0];

    private record Inbound(BlockingQueue<byte[]> messages, AtomicInteger bytes) {}

    private final Map<String, Inbound> sessions = new ConcurrentHashMap<>();
    private final CommandAccess access;
    private final ObjectMapper json;

    TerminalSocket(CommandAccess access, ObjectMapper json) {
        this.access = access;
        this.json = json;
    }

    @OnOpen
    void open(WebSocketSession session, String node, @QueryValue @Nullable String container) {
        var inbound = new Inbound(new LinkedBlockingQueue<>(), new AtomicInteger());
        sessions.put(session.getId(), inbound);
        Caller caller = (Caller) session.getUserPrincipal().orElseThrow();
        String id = UUID.randomUUID().toString();
        var unused = access.call(caller, node, container, id, command -> run(command, session, inbound))
                .exceptionally(failure -> CommandEnd.notKnown(
                        String.valueOf(CommandAccess.cause(failure).getMessage())))
                .thenCompose(end -> session.sendAsync(message(TerminalProtocol.COMMAND, json(end))))
                .whenComplete((sent, failure) -> session.close());
    }

    @OnMessage(maxPayloadLength = HttpApi.MAX_BODY_BYTES)
    void receive(byte[] message, WebSocketSession session) {
        Inbound inbound = sessions.get(session.getId());
        if (inbound == null || message.length == 0) {
            return;
        }
        if (inbound.bytes().addAndGet(message.length) > MAX_UNREAD_BYTES) {
            session.close();
        } else {
            inbound.messages().add(message);
        }
    }

    @OnClose
    void closed(WebSocketSession session) {
        Inbound inbound = sessions.remove(session.getId());
        if (inbound != null) {
            inbound.messages().add(CLOSED);
        }
    }

    /** A connection that is reset is no fault of podpool's, and is not logged. */
    @OnError
    void failed(WebSocketSession session, Throwable cause) {
        closed(session);
        session.close();
    }

    private CommandEnd run(PodCommand command, WebSocketSession session, Inbound inbound)
            throws InterruptedException, IOException {
        Invocation invocation = invocation(inbound.messages().poll(OPENING_SECONDS, TimeUnit.SECONDS));
        PodTerminal terminal = command.openTerminal(invocation);
        var typist = new Thread(() -> type(inbound, terminal), "terminal");
        typist.start();
        CommandEnd end;
        try {
            end = terminal.read((channel, bytes) -> session.sendSync(message(TerminalProtocol.SCREEN, bytes)));
        } catch (WebSocketException e) {
            end = CommandEnd.notKnown("the client has left");
        } finally {
            typist.interrupt();
        }
        if (!end.known()) {
            try {
                command.stop(StopSignal.HUP, null);
            } catch (CommandException e) {
                // The end already says that the node is gone or out of reach.
            }
        }
        return end;
    }

    private Invocation invocation(byte @Nullable [] first) throws IOException {
        try {
            if (first != null && first.length > 0 && first[0] == TerminalProtocol.COMMAND) {
                return CommandAccess.invocation(json.readValue(first, 1, first.length - 1, NewCommand.class));
            }
        } catch (JsonProcessingException e) {
            throw ProblemException.invalid("the command is not valid JSON: " + e.getOriginalMessage());
        }
        throw ProblemException.invalid("the first message must be the command");
    }

    private static void type(Inbound inbound, PodTerminal terminal) {
        try {
            for (byte[] message = inbound.messages().take();
                    message.length > 0;
                    message = inbound.messages().take()) {
                inbound.bytes().addAndGet(-message.length);
                ByteBuffer rest = ByteBuffer.wrap(message, 1, message.length - 1);
                if (message[0] == TerminalProtocol.KEYS) {
                    terminal.type(rest);
                } else if (message[0] == TerminalProtocol.SIZE && rest.remaining() == 4) {
                    terminal.resize(rest.getChar(), rest.getChar());
                }
            }
            terminal.hangUp();
        } catch (IOException | InterruptedException e) {
            // The reader sees the end of the connection too, and reports it.
        }
    }

    private ByteBuffer json(CommandEnd end) {
        return UTF_8.encode(json.valueToTree(CommandAccess.line(end)).toString());
    }

    private static byte[] message(byte kind, ByteBuffer content) {
        return ByteBuffer.allocate(content.remaining() + 1)
                .put(kind)
                .put(content)
                .array();
    }
}
