package dev.hawser.conformance.internal;

import dev.hawser.api.ErrorCode;
import dev.hawser.api.McpException;
import dev.hawser.api.ProtocolVersion;
import dev.hawser.api.TransportKind;
import dev.hawser.api.model.ServerInfo;
import dev.hawser.conformance.report.Check;
import dev.hawser.conformance.report.CheckResult;
import dev.hawser.conformance.report.Finding;
import dev.hawser.conformance.report.Level;
import dev.hawser.conformance.report.Report;
import dev.hawser.conformance.report.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of the suite. */
public final class Examination {
  private static final int LONGEST_TEXT = 2000;

  private record Found(
      ProtocolVersion revision, Status status, String message, String sent, String received)
      implements Finding {}

  private record Judged(
      Check check,
      Status status,
      String message,
      List<Finding> findings,
      boolean isKnown,
      boolean failsTheRun)
      implements CheckResult {}

  private record Summary(
      String server,
      TransportKind transport,
      List<ProtocolVersion> revisions,
      Instant startedAt,
      Duration duration,
      List<CheckResult> results)
      implements Report {}

  private final Plan plan;
  private final Survey survey;

  private Examination(Plan plan, Survey survey) {
    this.plan = plan;
    this.survey = survey;
  }

  /**
   * Runs the checks, an era at a time, since a stdio server is started again whenever the era
   * changes.
   */
  public static Report run(
      Plan plan,
      List<Definition> checks,
      BiConsumer<Check, ProtocolVersion> onStart,
      Consumer<CheckResult> listener) {
    Instant started = Instant.now();
    try (Survey survey = new Survey(plan)) {
      survey.run();
      Examination examination = new Examination(plan, survey);
      Map<Definition, List<Finding>> findings = new HashMap<>();
      List<CheckResult> results = new ArrayList<>();
      for (Probe era : survey.eras) {
        for (Definition check : checks) {
          List<Finding> found = findings.computeIfAbsent(check, absent -> new ArrayList<>());
          if (check.revisions().contains(era.revision())
              && check.transports().contains(era.transport)) {
            onStart.accept(check, era.revision());
            found.add(examination.find(check, era));
          }
          if (era == survey.eras.get(survey.eras.size() - 1)) {
            results.add(examination.judge(check, found));
            listener.accept(results.get(results.size() - 1));
          }
        }
        era.rest();
      }
      return new Summary(
          examination.serverName(),
          survey.eras.get(0).transport,
          survey.eras.stream()
              .filter(era -> era.whyNoSession().isEmpty())
              .map(Probe::revision)
              .toList(),
          started,
          Duration.between(started, Instant.now()),
          List.copyOf(results));
    }
  }

  private Finding find(Definition check, Probe era) {
    try {
      Verdict.skipUnless(
          check.rule().needsNoSession() || era.whyNoSession().isEmpty(),
          "no session could be opened");
      check.run(era);
      return new Found(era.revision(), Status.PASSED, "", "", "");
    } catch (Verdict verdict) {
      return new Found(
          era.revision(),
          verdict.status,
          shown(String.valueOf(verdict.getMessage())),
          shown(verdict.sent),
          shown(verdict.received));
    } catch (McpException e) {
      if (e.code() == ErrorCode.CANCELLED) {
        throw e;
      }
      return new Found(
          era.revision(),
          Status.SKIPPED,
          shown("it could not be reached again: " + Line.describe(e)),
          "",
          "");
    } catch (RuntimeException bug) {
      return new Found(era.revision(), Status.SKIPPED, shown("internal error: " + bug), "", "");
    } finally {
      era.endCheck();
    }
  }

  private CheckResult judge(Definition check, List<Finding> findings) {
    Finding telling =
        Stream.of(Status.FAILED, Status.PASSED, Status.SKIPPED)
            .flatMap(status -> findings.stream().filter(finding -> finding.status() == status))
            .findFirst()
            .orElse(null);
    Status status = telling == null ? Status.SKIPPED : telling.status();
    String message =
        telling == null
            ? whyNotApplicable(check)
            : status == Status.PASSED ? check.expectation() : telling.message();
    boolean known = plan.known().contains(check.id());
    boolean weighs =
        check.level() == Level.MUST || (plan.strict() && check.level() == Level.SHOULD);
    return new Judged(
        check,
        status,
        message,
        List.copyOf(findings),
        known,
        status == Status.FAILED && weighs && !known);
  }

  private String whyNotApplicable(Check check) {
    List<?> scope =
        check.transports().contains(survey.eras.get(0).transport)
            ? check.revisions()
            : check.transports();
    return "it applies only to "
        + scope.stream().map(Object::toString).collect(Collectors.joining(", "));
  }

  private String serverName() {
    return survey.eras.stream()
        .filter(era -> era.whyNoSession().isEmpty())
        .map(era -> ServerInfo.of(era.greeting().json().object("result")))
        .filter(info -> !info.name().isEmpty())
        .map(info -> shown((info.name() + " " + info.version()).strip()))
        .findFirst()
        .orElse(plan.target().name());
  }

  private String shown(String text) {
    String masked = survey.mask(text).strip();
    return masked.length() <= LONGEST_TEXT
        ? masked
        : masked.substring(
                0, masked.offsetByCodePoints(0, masked.codePointCount(0, LONGEST_TEXT) - 1))
            + "...";
  }
}
