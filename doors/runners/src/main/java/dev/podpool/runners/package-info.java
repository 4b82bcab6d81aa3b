/** The runner door: it gives each job of GitHub Actions or Gitea Actions a one-job runner in a node of its own. */
@NullMarked
package dev.podpool.runners;

import org.jspecify.annotations.NullMarked;
