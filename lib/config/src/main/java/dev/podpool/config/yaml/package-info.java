/** Reads YAML within limits, and remembers where each value was written so that every mistake can be named. */
@NullMarked
package dev.podpool.config.yaml;

import org.jspecify.annotations.NullMarked;
