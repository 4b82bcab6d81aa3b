package dev.podpool.commands;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to run.
 *
 * @param arguments the program and its arguments, which no shell expands
 * @param folder the working folder; null for the container's
 * @param input all of standard input; null for none, unless {@code openInput} is set
 * @param openInput whether standard input comes later, through {@link PodCommand#write}
 * @param grace how long after the timeout's SIGTERM the SIGKILL follows
 */
public record Invocation(
        List<String> arguments,
        Map<String, String> environment,
        @Nullable String folder,
        @Nullable String input,
        boolean openInput,
        @Nullable Duration timeout,
        Duration grace) {

    public static final Duration DEFAULT_GRACE = Duration.ofSeconds(10);

    public Invocation {
        if (arguments.isEmpty() || arguments.get(0).isEmpty()) {
            throw new IllegalArgumentException("the command must name a program");
        }
        arguments.forEach(argument -> checkText("the command", argument));
        environment.forEach((name, value) -> {
            if (!name.matches("[A-Za-z_][A-Za-z0-9_]*")) {
                throw new IllegalArgumentException(
                        "a variable's name must be letters, digits and _, and not start with a digit: '" + name + "'");
            }
            checkText("the value of " + name, value);
        });
        checkText("the working folder", folder);
        checkText("the input", input);
        if (input != null && openInput) {
            throw new IllegalArgumentException("the input must be either given or left open, not both");
        }
        if ((timeout != null && timeout.toSeconds() < 1) || grace.isNegative()) {
            throw new IllegalArgumentException("the timeout must be at least a second, and the grace not negative");
        }
    }

    private static void checkText(String what, @Nullable String text) {
        if (text != null && text.codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException(what + " must be Unicode text without a NUL character");
        }
    }

    public static Invocation of(List<String> arguments) {
        return new Invocation(arguments, Map.of(), null, null, false, null, DEFAULT_GRACE);
    }

    public Invocation withEnvironment(Map<String, String> variables) {
        return new Invocation(arguments, variables, folder, input, openInput, timeout, grace);
    }

    public Invocation withFolder(String path) {
        return new Invocation(arguments, environment, path, input, openInput, timeout, grace);
    }

    public Invocation withInput(String text) {
        return new Invocation(arguments, environment, folder, text, false, timeout, grace);
    }

    /** Leaves out all that may be secret. */
    @Override
    public String toString() {
        return "Invocation of " + arguments.get(0);
    }
}
