/** The rules by which the auditor judges what it sees, in plain Java. */
@NullMarked
package dev.podpool.audit;

import org.jspecify.annotations.NullMarked;
