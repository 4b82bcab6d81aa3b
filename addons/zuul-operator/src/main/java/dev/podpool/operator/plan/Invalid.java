package dev.podpool.operator.plan;

/** The spec or a secret says something that cannot be used. The message goes into the status, so it quotes no secret. */
public final class Invalid extends RuntimeException {
    public Invalid(String message) {
        super(message);
    }
}
