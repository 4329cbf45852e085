package dev.hawser.benchmarks.peers;

/**
 * What one {@link Load} counted. A failed call adds nothing to the rate.
 *
 * @param compileMillis the time that the JIT compilers spent on the methods they finished meanwhile
 */
record Round(long answered, long failed, long nanos, long allocatedBytes, long compileMillis) {
  /** Returns whether the JIT compilers were all but idle. */
  boolean isWarm() {
    return compileMillis * 1e6 < 0.03 * nanos;
  }

  double callsPerSecond() {
    return answered * 1e9 / nanos;
  }

  double bytesPerCall() {
    return (double) allocatedBytes / (answered + failed);
  }
}
