/**
 * One logical server across its generations: supervision, calls, subscriptions, events, and the
 * views that users hold.
 */
@NullMarked
package dev.hawser.internal.connection;

import org.jspecify.annotations.NullMarked;
