package dev.hawser.conformance.report;

import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import java.util.LinkedHashMap;
import java.util.Map;

/** Writes a report as JSON. */
final class JsonReport {
  private JsonReport() {}

  static Map<String, Object> of(Report report) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("server", report.server());
    json.put("transport", report.transport().id());
    json.put("revisions", report.revisions().stream().map(ProtocolVersion::id).toList());
    json.put("success", report.isSuccess());
    json.put(
        "summary",
        JsonValues.object(
            "passed",
            report.count(Status.PASSED),
            "failed",
            report.count(Status.FAILED),
            "skipped",
            report.count(Status.SKIPPED)));
    json.put("checks", report.results().stream().map(JsonReport::of).toList());
    return json;
  }

  private static JsonObject of(CheckResult result) {
    Check check = result.check();
    return JsonValues.object(
        "id",
        check.id(),
        "level",
        check.level().name(),
        "status",
        result.status().toString(),
        "message",
        result.message(),
        "expected",
        check.expectation(),
        "remedy",
        result.status() == Status.FAILED ? check.remedy() : null,
        "section",
        check.section().toString(),
        "known",
        result.isKnown() ? true : null,
        "findings",
        result.findings().stream().map(JsonReport::of).toList());
  }

  private static JsonObject of(Finding finding) {
    boolean failed = finding.status() == Status.FAILED;
    return JsonValues.object(
        "revision",
        finding.revision().id(),
        "status",
        finding.status().toString(),
        "message",
        finding.message().isEmpty() ? null : finding.message(),
        "sent",
        failed ? finding.sent() : null,
        "received",
        failed ? finding.received() : null);
  }
}
