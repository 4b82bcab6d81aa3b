/** Kubeconfigs, clients and rights. */
@NullMarked
package dev.podpool.kubernetes;

import org.jspecify.annotations.NullMarked;
