/** How the suite talks to a server. No promise to users. */
@NullMarked
package dev.hawser.conformance.internal;

import org.jspecify.annotations.NullMarked;
