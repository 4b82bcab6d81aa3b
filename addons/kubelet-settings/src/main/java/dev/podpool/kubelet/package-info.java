/** Takes kubelet settings from a reclass model, puts them in force on a host, and compares them with a cluster. */
@NullMarked
package dev.podpool.kubelet;

import org.jspecify.annotations.NullMarked;
