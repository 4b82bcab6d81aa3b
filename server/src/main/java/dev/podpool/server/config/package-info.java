/** The commands that check a config, publish it, and try it against its clusters. */
@NullMarked
package dev.podpool.server.config;

import org.jspecify.annotations.NullMarked;
