/** Reading what has happened from Kafka's logs. */
@NullMarked
package dev.podpool.request.history;

import org.jspecify.annotations.NullMarked;
