/** A conformance suite for any MCP server. Start at {@link dev.hawser.conformance.Conformance}. */
@NullMarked
package dev.hawser.conformance;

import org.jspecify.annotations.NullMarked;
