/** The checks, and what a run of them found. */
@NullMarked
package dev.hawser.conformance.report;

import org.jspecify.annotations.NullMarked;
