/**
 * Commands in nodes. A command's state is kept in its pod, by {@code supervisor.sh}, so any process can take it up after
 * any break. {@link dev.podpool.commands.PodCommand} is the way in.
 */
@NullMarked
package dev.podpool.commands;

import org.jspecify.annotations.NullMarked;
