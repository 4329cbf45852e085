/** The WebSocket transport. Its state is confined to its event loop. */
@NullMarked
package dev.hawser.internal.transport.websocket;

import org.jspecify.annotations.NullMarked;
