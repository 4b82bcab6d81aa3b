/** The benchmarks behind {@code dev/bench}. */
@NullMarked
package dev.podpool.bench;

import org.jspecify.annotations.NullMarked;
