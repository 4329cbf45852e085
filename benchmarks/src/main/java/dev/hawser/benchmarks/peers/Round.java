package dev.hawser.benchmarks.peers;

/** What one {@link Load} counted. A failed call adds nothing to the rate. */
record Round(long answered, long failed, long nanos, long allocatedBytes) {
  double callsPerSecond() {
    return answered * 1e9 / nanos;
  }

  double bytesPerCall() {
    return (double) allocatedBytes / (answered + failed);
  }
}
