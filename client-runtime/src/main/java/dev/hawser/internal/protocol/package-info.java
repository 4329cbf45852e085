/** The two eras of the protocol behind one seam, and the negotiation that picks between them. */
@NullMarked
package dev.hawser.internal.protocol;

import org.jspecify.annotations.NullMarked;
