/** The Zuul operator: one Zuul resource gives a whole installation. */
@NullMarked
package dev.podpool.operator;

import org.jspecify.annotations.NullMarked;
