/** What the runner door needs of a CI system, and what the adapters share. */
@NullMarked
package dev.podpool.runners.ci;

import org.jspecify.annotations.NullMarked;
