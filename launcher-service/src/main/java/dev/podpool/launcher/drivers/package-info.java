/** All that differs between the drivers openshiftpods, kubernetes and openshift. */
@NullMarked
package dev.podpool.launcher.drivers;

import org.jspecify.annotations.NullMarked;
