/** Real servers for the demo, the tests and the benchmarks to run against. */
@NullMarked
package dev.podpool.testbed;

import org.jspecify.annotations.NullMarked;
