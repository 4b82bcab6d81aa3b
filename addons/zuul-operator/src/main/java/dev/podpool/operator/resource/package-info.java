/** The custom resources that the operator serves, and those of other operators that it asks for. */
@NullMarked
package dev.podpool.operator.resource;

import org.jspecify.annotations.NullMarked;
