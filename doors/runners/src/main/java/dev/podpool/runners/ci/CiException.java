package dev.podpool.runners.ci;

/** A CI server could not be used. The message is for operators, and holds no secret. */
public final class CiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int status;

    public CiException(String message) {
        this(0, message);
    }

    public CiException(int status, String message) {
        super(message);
        this.status = status;
    }

    /** The HTTP status, or 0 if there was no answer. */
    public int status() {
        return status;
    }
}
