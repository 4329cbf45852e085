/** Spans and metrics for OpenTelemetry. */
@NullMarked
package dev.hawser.opentelemetry;

import org.jspecify.annotations.NullMarked;
