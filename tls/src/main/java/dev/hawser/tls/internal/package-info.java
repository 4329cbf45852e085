/** Checks and loads TLS material. Not a promise to users. */
@NullMarked
package dev.hawser.tls.internal;

import org.jspecify.annotations.NullMarked;
