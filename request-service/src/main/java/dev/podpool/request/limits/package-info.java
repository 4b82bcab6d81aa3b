/** What one tenant may cost the HTTP API in memory, disk and time. */
@NullMarked
package dev.podpool.request.limits;

import org.jspecify.annotations.NullMarked;
