/** The front door for Zuul: Nodepool's ZooKeeper protocol, translated to and from the allocator's events. */
@NullMarked
package dev.podpool.zuul;

import org.jspecify.annotations.NullMarked;
