package dev.podpool.operator.plan;

/** The spec or a secret says something that cannot be used. The message goes into the status, so it quotes no secret. */
public final class InvalidSpecException extends RuntimeException {
    public InvalidSpecException(String message) {
        super(message);
    }
}
