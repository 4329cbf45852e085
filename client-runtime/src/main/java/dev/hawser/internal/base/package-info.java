/** What every layer shares: errors, masking, threads and time. */
@NullMarked
package dev.hawser.internal.base;

import org.jspecify.annotations.NullMarked;
