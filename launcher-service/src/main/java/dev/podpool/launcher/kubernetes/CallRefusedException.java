package dev.podpool.launcher.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.podpool.kubernetes.Contexts;
import dev.podpool.launcher.rules.CallRefusal;
import dev.podpool.launcher.rules.CallRefusal.Kind;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;

/** Carries a refusal through futures. */
public final class CallRefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient CallRefusal refusal;

    CallRefusedException(CallRefusal refusal) {
        super(refusal.message(), null, false, false);
        this.refusal = refusal;
    }

    CallRefusedException(Kind kind, String message) {
        this(CallRefusal.of(kind, message));
    }

    /** What any failure of a call or a watch means. */
    public static CallRefusal refusal(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return refusal(failure.getCause());
        }
        if (failure instanceof CallRefusedException refused) {
            return refused.refusal;
        }
        if (failure instanceof Contexts.Unusable) {
            return CallRefusal.of(Kind.DENIED, String.valueOf(failure.getMessage()));
        }
        if (failure instanceof KubernetesClientException answer && answer.getCode() > 0) {
            return CallRefusal.ofStatus(answer.getCode(), String.valueOf(answer.getMessage()), Duration.ZERO);
        }
        return CallRefusal.of(
                failure instanceof IllegalArgumentException ? Kind.INVALID : Kind.BUSY,
                requireNonNullElse(failure.getMessage(), "the call failed"));
    }

    /** Throws the failure on, unless it is an expected answer. */
    static void unless(Throwable failure, Predicate<CallRefusal> expected) {
        CallRefusal refusal = refusal(failure);
        if (!expected.test(refusal)) {
            throw new CallRefusedException(refusal);
        }
    }
}
