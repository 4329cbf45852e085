/** The seam between the protocol and the four ways to reach a server. */
@NullMarked
package dev.hawser.internal.transport;

import org.jspecify.annotations.NullMarked;
