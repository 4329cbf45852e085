/** End-to-end runs of Hawser and its peers, each in a JVM of its own. */
@NullMarked
package dev.hawser.benchmarks.peers;

import org.jspecify.annotations.NullMarked;
