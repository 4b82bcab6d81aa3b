/** The commands that prepare a cluster for podpool, and that clear it again. */
@NullMarked
package dev.podpool.server.install;

import org.jspecify.annotations.NullMarked;
