/** The allocator's rules, in plain Java: an event and the time go in, changed records come out. Start at {@link dev.podpool.allocator.Allocator}. */
@NullMarked
package dev.podpool.allocator;

import org.jspecify.annotations.NullMarked;
