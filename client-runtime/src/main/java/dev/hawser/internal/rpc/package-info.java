/** Requests on one transport: ids, registration and settlement, progress and cancellation. */
@NullMarked
package dev.hawser.internal.rpc;

import org.jspecify.annotations.NullMarked;
