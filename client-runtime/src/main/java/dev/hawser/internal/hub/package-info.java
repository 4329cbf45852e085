/** Many servers, and the threads, network and store that they share. */
@NullMarked
package dev.hawser.internal.hub;

import org.jspecify.annotations.NullMarked;
