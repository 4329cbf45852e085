/**
 * The client, its connections, their configuration, errors and events.
 *
 * <p>Everything here is safe for use by many threads, except the builders. A host implements the
 * listeners, the handlers, {@link dev.hawser.api.Credentials}, {@link
 * dev.hawser.api.ServerResolver}, {@link dev.hawser.api.ToolInterceptor} and {@link
 * dev.hawser.api.CallTracer}, which gain default methods only. The runtime alone implements the
 * other interfaces, which may gain any method.
 */
@NullMarked
package dev.hawser.api;

import org.jspecify.annotations.NullMarked;
