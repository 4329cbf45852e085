/** Checks and loads TLS material. It has no public API. */
@SuppressWarnings("module") // The module named below is built after this one.
module dev.hawser.tls {
  requires transitive dev.hawser.api;

  exports dev.hawser.tls.internal to
      dev.hawser.runtime;
}
