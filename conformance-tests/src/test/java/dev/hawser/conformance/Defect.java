package dev.hawser.conformance;

import dev.hawser.api.TransportKind;
import dev.hawser.testkit.TestServer;
import java.util.Map;
import java.util.function.Consumer;

/** One thing wrong with a server, and the check that must find it. */
record Defect(
    String check,
    String revision,
    TransportKind transport,
    Map<String, ?> capabilities,
    Consumer<Patient> cause) {
  static Defect handshake(String check, Consumer<Patient> cause) {
    return new Defect(check, "2025-11-25", TransportKind.WEBSOCKET, null, cause);
  }

  static Defect stateless(String check, Consumer<Patient> cause) {
    return new Defect(check, "2026-07-28", TransportKind.WEBSOCKET, null, cause);
  }

  Defect over(TransportKind other) {
    return new Defect(check, revision, other, capabilities, cause);
  }

  Defect http() {
    return over(TransportKind.HTTP);
  }

  Defect in(String other) {
    return new Defect(check, other, transport, capabilities, cause);
  }

  Defect declaring(String json) {
    return new Defect(check, revision, transport, Patient.json(json), cause);
  }

  Patient start() {
    TestServer.Builder builder = TestServer.builder().revisions(revision);
    Patient patient =
        new Patient(capabilities == null ? builder : builder.capabilities(capabilities), transport);
    cause.accept(patient);
    return patient;
  }

  @Override
  public String toString() {
    return check;
  }
}
