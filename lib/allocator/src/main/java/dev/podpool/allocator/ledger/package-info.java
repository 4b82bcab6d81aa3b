/** What the config offers, and how much of each limit the nodes use. Other packages change it only through {@code Ledger}. */
@NullMarked
package dev.podpool.allocator.ledger;

import org.jspecify.annotations.NullMarked;
