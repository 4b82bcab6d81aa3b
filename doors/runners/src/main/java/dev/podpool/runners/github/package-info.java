/** GitHub Actions, through runner scale sets. */
@NullMarked
package dev.podpool.runners.github;

import org.jspecify.annotations.NullMarked;
