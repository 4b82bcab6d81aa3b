/** Nodepool's statsd metrics, for the dashboards that its users have built. */
@NullMarked
package dev.podpool.zuul.statsd;

import org.jspecify.annotations.NullMarked;
