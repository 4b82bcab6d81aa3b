/** Small text formats that several modules read or write. Nothing here depends on the rest of podpool. */
@NullMarked
package dev.podpool.formats;

import org.jspecify.annotations.NullMarked;
