/** Picks what the status page shows out of the view, at the cost of one pass over it. */
@NullMarked
package dev.podpool.request.overview;

import org.jspecify.annotations.NullMarked;
