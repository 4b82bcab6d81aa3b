/** Compiles nodepool.yaml into the config event, with no Kafka or cluster in reach. */
@NullMarked
package dev.podpool.config;

import org.jspecify.annotations.NullMarked;
