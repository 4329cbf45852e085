/** Interceptors for an agent's tool calls, and the text that a model is given. */
@NullMarked
package dev.hawser.policy;

import org.jspecify.annotations.NullMarked;
