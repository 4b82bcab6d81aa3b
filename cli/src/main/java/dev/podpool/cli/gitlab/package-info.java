/** A driver for gitlab-runner's custom executor, which runs each job in a node. */
@NullMarked
package dev.podpool.cli.gitlab;

import org.jspecify.annotations.NullMarked;
