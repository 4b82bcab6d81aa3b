/** The JSON of the HTTP API, shared by the server and the command line. */
@NullMarked
package dev.podpool.api;

import org.jspecify.annotations.NullMarked;
