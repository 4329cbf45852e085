/**
 * What a lifecycle store keeps, and the interface that stores implement. Not a promise to users.
 */
@NullMarked
package dev.hawser.lifecycle.internal.store;

import org.jspecify.annotations.NullMarked;
