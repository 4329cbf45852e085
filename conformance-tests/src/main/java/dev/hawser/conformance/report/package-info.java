/**
 * The checks, and what a run of them found. The suite alone implements these interfaces, which may
 * gain any method.
 */
@NullMarked
package dev.hawser.conformance.report;

import org.jspecify.annotations.NullMarked;
