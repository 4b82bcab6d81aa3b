/** Keeps as many runners as a CI system has jobs, and takes each from its request to its release. */
@NullMarked
package dev.podpool.runners.fleet;

import org.jspecify.annotations.NullMarked;
