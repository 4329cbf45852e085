/** The command that runs the benchmarks, and its report. */
@NullMarked
package dev.hawser.benchmarks;

import org.jspecify.annotations.NullMarked;
