/** The stdio transport: a child process, its three pipes, and its end. */
@NullMarked
package dev.hawser.internal.transport.stdio;

import org.jspecify.annotations.NullMarked;
