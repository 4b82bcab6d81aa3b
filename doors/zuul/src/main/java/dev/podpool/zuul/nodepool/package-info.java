/** What Nodepool's users have built on beside the protocol: its listings and its statsd metrics. */
@NullMarked
package dev.podpool.zuul.nodepool;

import org.jspecify.annotations.NullMarked;
