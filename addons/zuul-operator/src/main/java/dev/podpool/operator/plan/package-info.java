/** What to write and what to report for one Zuul, as values, with no client. */
@NullMarked
package dev.podpool.operator.plan;

import org.jspecify.annotations.NullMarked;
