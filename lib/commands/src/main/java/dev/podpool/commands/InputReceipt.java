package dev.podpool.commands;

/**
 * Where a command's standard input stands.
 *
 * @param received the offset of the next byte that it needs
 * @param room how many more bytes it would take now
 * @param closed whether it takes no more, because its input or the command has ended
 */
public record InputReceipt(long received, long room, boolean closed) {}
