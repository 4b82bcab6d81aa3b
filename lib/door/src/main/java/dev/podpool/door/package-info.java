/** What a door needs: a way to send commands, and a view of the allocator's records. */
@NullMarked
package dev.podpool.door;

import org.jspecify.annotations.NullMarked;
