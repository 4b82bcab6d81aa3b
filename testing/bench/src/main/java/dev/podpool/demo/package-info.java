/** {@code ./podpool demo}: the main job, from nothing. */
@NullMarked
package dev.podpool.demo;

import org.jspecify.annotations.NullMarked;
