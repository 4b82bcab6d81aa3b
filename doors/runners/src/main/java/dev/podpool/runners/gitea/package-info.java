/** Gitea Actions, through ephemeral runners. */
@NullMarked
package dev.podpool.runners.gitea;

import org.jspecify.annotations.NullMarked;
