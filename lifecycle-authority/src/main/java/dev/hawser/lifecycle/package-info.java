/** The stores that a client can keep its lifecycle records in. */
@NullMarked
package dev.hawser.lifecycle;

import org.jspecify.annotations.NullMarked;
