package dev.podpool.operator.plan;

/** A reason why a condition is false. */
public record Obstacle(ConditionType aspect, String reason, String message) {
    /** The reason of all findings that pass by themselves. */
    public static final String PROGRESSING = "Progressing";

    public static Obstacle progressing(ConditionType aspect, String message) {
        return new Obstacle(aspect, PROGRESSING, message);
    }

    public boolean needsAction() {
        return !reason.equals(PROGRESSING);
    }
}
