/** Nodepool's listings, which the client and the server both print for the scripts that were written for them. */
@NullMarked
package dev.podpool.api.nodepool;

import org.jspecify.annotations.NullMarked;
