/**
 * The client, its connections, their configuration, errors and events.
 *
 * <p>Everything here is safe for use by many threads, except the builders. The interfaces that are
 * not listeners are implemented by the runtime alone, and may gain methods.
 */
@NullMarked
package dev.hawser.api;

import org.jspecify.annotations.NullMarked;
