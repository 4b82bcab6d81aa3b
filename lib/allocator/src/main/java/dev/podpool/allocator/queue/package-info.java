/** The order in which waiting requests are served. It reads the ledger, and other packages change it only through {@code RequestQueue}. */
@NullMarked
package dev.podpool.allocator.queue;

import org.jspecify.annotations.NullMarked;
