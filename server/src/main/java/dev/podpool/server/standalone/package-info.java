/** A real Kafka broker and all three services in one JVM. */
@NullMarked
package dev.podpool.server.standalone;

import org.jspecify.annotations.NullMarked;
