/** The commands that read a reclass model: {@code model show}, {@code kubelet render} and {@code kubelet apply}. */
@NullMarked
package dev.podpool.server.model;

import org.jspecify.annotations.NullMarked;
