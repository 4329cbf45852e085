/** MCP tools for Spring AI. */
@NullMarked
package dev.hawser.springai;

import org.jspecify.annotations.NullMarked;
