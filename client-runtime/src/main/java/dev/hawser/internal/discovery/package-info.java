/** The catalogue: pagination, change handling and the discovery cache. */
@NullMarked
package dev.hawser.internal.discovery;

import org.jspecify.annotations.NullMarked;
