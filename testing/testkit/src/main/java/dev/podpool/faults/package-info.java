/** Fault runs: separate processes under steady load, with faults injected and the guarantees checked from outside. */
@NullMarked
package dev.podpool.faults;

import org.jspecify.annotations.NullMarked;
