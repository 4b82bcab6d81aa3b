/** {@code podpool demo}: a first look at podpool, on any cluster. */
@NullMarked
package dev.podpool.server.demo;

import org.jspecify.annotations.NullMarked;
