/**
 * The legacy HTTP+SSE transport of revision 2024-11-05. Its state is confined to its event loop.
 */
@NullMarked
package dev.hawser.internal.transport.sse;

import org.jspecify.annotations.NullMarked;
