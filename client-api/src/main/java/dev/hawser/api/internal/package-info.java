/** The immutable JSON values behind the API's maps and lists. Not a promise to users. */
@NullMarked
package dev.hawser.api.internal;

import org.jspecify.annotations.NullMarked;
