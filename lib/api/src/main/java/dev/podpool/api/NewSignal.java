package dev.podpool.api;

import org.jspecify.annotations.Nullable;

/**
 * A signal for a command and its children.
 *
 * @param signal HUP, INT, QUIT, KILL, TERM, USR1 or USR2.
 * @param graceSeconds When SIGKILL follows. Default: never.
 */
public record NewSignal(String signal, @Nullable Integer graceSeconds) {}
