/** The edge: watches the cluster, carries out plans and reports the outcome. */
@NullMarked
package dev.podpool.operator.reconcile;

import org.jspecify.annotations.NullMarked;
