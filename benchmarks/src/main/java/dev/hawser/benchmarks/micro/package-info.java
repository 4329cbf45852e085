/** JMH benchmarks of framing, encoding and the ledger. */
@NullMarked
package dev.hawser.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
