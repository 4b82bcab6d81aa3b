/** Rules that read the ledger and the queue and return what they want done. They change no node and no request. */
@NullMarked
package dev.podpool.allocator.policy;

import org.jspecify.annotations.NullMarked;
