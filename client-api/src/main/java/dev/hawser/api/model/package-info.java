/**
 * Typed views of what servers send.
 *
 * <p>Each view wraps one JSON object and loses nothing: {@code asMap()} returns it whole, with the
 * fields and kinds that this release does not know. A field that is null, or has the wrong type,
 * reads as absent. Each view of a server's JSON has an {@code of(Map)} factory, so tests can make
 * their own.
 */
@NullMarked
package dev.hawser.api.model;

import org.jspecify.annotations.NullMarked;
