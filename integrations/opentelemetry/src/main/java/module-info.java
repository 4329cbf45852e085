/**
 * Spans and metrics for OpenTelemetry. Start at {@link dev.hawser.opentelemetry.HawserTelemetry}.
 */
// OpenTelemetry has no module descriptors.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.hawser.opentelemetry {
  requires transitive dev.hawser.api;
  requires transitive io.opentelemetry.api;
  requires io.opentelemetry.context;

  exports dev.hawser.opentelemetry;
}
