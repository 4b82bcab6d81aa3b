package dev.podpool.api;

/** The first byte of each binary message on a terminal's WebSocket. */
public final class TerminalProtocol {
    /** From the client: keys. */
    public static final byte KEYS = 0;

    /** From the server: what to show. */
    public static final byte SCREEN = 1;

    /** The client's first message is a {@link NewCommand}, and the server's last a {@link CommandOutput}, as JSON. */
    public static final byte COMMAND = 3;

    /** From the client: the columns and the rows, each as two bytes with the high one first. */
    public static final byte SIZE = 4;

    private TerminalProtocol() {}
}
