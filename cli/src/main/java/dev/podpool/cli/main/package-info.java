/** Puts the client's subcommands together. */
@NullMarked
package dev.podpool.cli.main;

import org.jspecify.annotations.NullMarked;
