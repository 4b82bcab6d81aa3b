/** The commands that need more than the HTTP API, and the wiring of the services. */
@NullMarked
package dev.podpool.server;

import org.jspecify.annotations.NullMarked;
