/** Resolves the nodes of a reclass model to their parameters, as reclass 1.7 does. */
@NullMarked
package dev.podpool.kubelet.reclass;

import org.jspecify.annotations.NullMarked;
