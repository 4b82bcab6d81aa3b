package dev.podpool.launcher.rules;

import java.util.function.Predicate;

/**
 * What is known of the site that a node is in.
 *
 * @param watching whether its watches have caught up
 * @param cordoned tells whether a host takes no new pods
 */
public record SiteView(boolean watching, Predicate<String> cordoned) {}
