/** The parts of a Zuul installation, each a function from the spec and the observed cluster to objects. */
@NullMarked
package dev.podpool.operator.parts;

import org.jspecify.annotations.NullMarked;
