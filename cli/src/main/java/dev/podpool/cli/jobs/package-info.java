/** The subcommands that work inside a node. They need only podpool's address and a token. */
@NullMarked
package dev.podpool.cli.jobs;

import org.jspecify.annotations.NullMarked;
