/** Bytes to frames to JSON-RPC messages, and back, in linear time and under the limits. */
@NullMarked
package dev.hawser.internal.wire;

import org.jspecify.annotations.NullMarked;
