/** The request service: the allocator and the front doors in one process. */
@Configuration
@Requires(env = Role.REQUEST)
@NullMarked
package dev.podpool.request;

import dev.podpool.runtime.Role;
import io.micronaut.context.annotation.Configuration;
import io.micronaut.context.annotation.Requires;
import org.jspecify.annotations.NullMarked;
