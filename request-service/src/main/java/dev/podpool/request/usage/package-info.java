/** Who used what: sums over the history, kept for each day, and the reports made of them. */
@NullMarked
package dev.podpool.request.usage;

import org.jspecify.annotations.NullMarked;
