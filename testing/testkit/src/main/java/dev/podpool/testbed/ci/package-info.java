/** CI servers for the runner door to serve: a real Gitea, and a stand-in for GitHub. */
@NullMarked
package dev.podpool.testbed.ci;

import org.jspecify.annotations.NullMarked;
