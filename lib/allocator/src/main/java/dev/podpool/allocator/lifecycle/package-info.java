/** The records of requests and nodes, and every step that changes them. It keeps the ledger and the queue in step with the records. */
@NullMarked
package dev.podpool.allocator.lifecycle;

import org.jspecify.annotations.NullMarked;
