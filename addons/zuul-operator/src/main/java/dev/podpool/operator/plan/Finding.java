package dev.podpool.operator.plan;

/** A reason why a condition is false. */
public record Finding(Aspect aspect, String reason, String message) {
    /** The reason of all findings that pass by themselves. */
    public static final String PROGRESSING = "Progressing";

    public static Finding progressing(Aspect aspect, String message) {
        return new Finding(aspect, PROGRESSING, message);
    }

    public boolean needsAction() {
        return !reason.equals(PROGRESSING);
    }
}
