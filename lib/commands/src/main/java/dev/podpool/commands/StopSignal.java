package dev.podpool.commands;

/** The signals that can be sent to a command. */
public enum StopSignal {
    HUP,
    INT,
    QUIT,
    KILL,
    TERM,
    USR1,
    USR2
}
