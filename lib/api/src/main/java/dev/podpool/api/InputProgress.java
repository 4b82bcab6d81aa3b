package dev.podpool.api;

/**
 * Where a command's standard input stands.
 *
 * @param received The offset of the next byte that it needs.
 * @param room How many more bytes it would take now.
 * @param closed Whether it takes no more, because its input or the command has ended.
 */
public record InputProgress(long received, long room, boolean closed) {}
