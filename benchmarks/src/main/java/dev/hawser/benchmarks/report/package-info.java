/** What is measured, and how it is shown. */
@NullMarked
package dev.hawser.benchmarks.report;

import org.jspecify.annotations.NullMarked;
