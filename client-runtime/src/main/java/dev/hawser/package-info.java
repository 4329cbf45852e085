/**
 * The entry points: {@link dev.hawser.Hawser} builds a client, and {@link dev.hawser.Json} handles
 * its JSON values.
 */
@NullMarked
package dev.hawser;

import org.jspecify.annotations.NullMarked;
