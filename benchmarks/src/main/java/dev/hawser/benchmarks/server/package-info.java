/** An MCP server that costs as little as possible, so that the client is what is measured. */
@NullMarked
package dev.hawser.benchmarks.server;

import org.jspecify.annotations.NullMarked;
