package dev.podpool.commands;

/** A call about a command could not be carried out. The message is meant for the user. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public enum Kind {
        /** The node has no command with this id. */
        UNKNOWN,
        /** No repeat can help: the node is gone, for example. */
        REFUSED,
        /** The pod could not be reached in time. The call may have taken effect, and is safe to repeat. */
        UNREACHABLE
    }

    private final Kind kind;

    public CommandException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }
}
