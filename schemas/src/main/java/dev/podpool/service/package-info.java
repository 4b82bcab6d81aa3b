/** How a program finds an installation's Kafka from the same variables as the services. */
@NullMarked
package dev.podpool.service;

import org.jspecify.annotations.NullMarked;
