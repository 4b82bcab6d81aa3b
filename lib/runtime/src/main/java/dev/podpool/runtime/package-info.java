/** What every podpool process has: settings, a life cycle, probes, logging, and its way into a cluster. */
@NullMarked
package dev.podpool.runtime;

import org.jspecify.annotations.NullMarked;
