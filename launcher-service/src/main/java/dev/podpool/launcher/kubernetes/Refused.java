package dev.podpool.launcher.kubernetes;

import dev.podpool.kubernetes.Contexts;
import dev.podpool.launcher.rules.Refusal;
import dev.podpool.launcher.rules.Refusal.Kind;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;

/** Carries a refusal through futures. */
public final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Refusal refusal;

    Refused(Refusal refusal) {
        super(refusal.message(), null, false, false);
        this.refusal = refusal;
    }

    Refused(Kind kind, String message) {
        this(Refusal.of(kind, message));
    }

    /** What any failure of a call or a watch means. */
    public static Refusal refusal(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return refusal(failure.getCause());
        }
        if (failure instanceof Refused refused) {
            return refused.refusal;
        }
        if (failure instanceof Contexts.Unusable) {
            return Refusal.of(Kind.DENIED, String.valueOf(failure.getMessage()));
        }
        if (failure instanceof KubernetesClientException answer && answer.getCode() > 0) {
            return Refusal.ofStatus(answer.getCode(), String.valueOf(answer.getMessage()), Duration.ZERO);
        }
        return Refusal.of(failure instanceof IllegalArgumentException ? Kind.INVALID : Kind.BUSY, failure.toString());
    }

    /** Throws the failure on, unless it is an expected answer. */
    static void unless(Throwable failure, Predicate<Refusal> expected) {
        Refusal refusal = refusal(failure);
        if (!expected.test(refusal)) {
            throw new Refused(refusal);
        }
    }
}
