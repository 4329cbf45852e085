/**
 * Loads and edits the configuration files that MCP hosts use. Start at {@link
 * dev.hawser.config.ConfigFiles}.
 */
@NullMarked
package dev.hawser.config;

import org.jspecify.annotations.NullMarked;
