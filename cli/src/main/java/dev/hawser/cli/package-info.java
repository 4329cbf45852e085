/** The {@code hawser} command. It uses only the library's public API. */
@NullMarked
package dev.hawser.cli;

import org.jspecify.annotations.NullMarked;
