package dev.hawser.internal.connection;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.hawser.api.Delivery;
import dev.hawser.api.McpException;
import dev.hawser.api.internal.JsonObject;
import dev.hawser.api.internal.JsonValues;
import dev.hawser.api.model.Elicitation;
import dev.hawser.internal.base.HostWork;
import dev.hawser.internal.base.ServerScope;
import dev.hawser.internal.protocol.Results;
import dev.hawser.internal.wire.Params;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** The rounds of one call that the server sends back for input. It has one round at a time. */
final class InputRounds {

  private final CallSpec<?> spec;
  private final InputDesk desk;
  private final ServerScope scope;
  private int rounds;

  InputRounds(CallSpec<?> spec, CallContext context) {
    this.spec = spec;
    desk = context.desk();
    scope = context.scope();
  }

  /**
   * Returns the parameters of the next round, for a result that is not complete. Cancelling the
   * future calls the handlers off.
   */
  CompletableFuture<Params> after(JsonObject result) {
    McpException objection = Results.objectionToRound(spec.method(), result, scope.faults());
    if (objection != null || ++rounds > scope.limits().maxInputRounds()) {
      return failedFuture(objection != null ? objection : tooMany());
    }
    CompletableFuture<JsonObject> answers = desk.answerAll(result.object("inputRequests"));
    return HostWork.cancelWith(
        answers.handle(
            (responses, error) -> {
              if (error != null) {
                throw desk.forCall(error);
              }
              return spec.params()
                  .with(
                      JsonValues.object(
                          "inputResponses",
                          responses.isEmpty() ? null : responses,
                          "requestState",
                          result.get("requestState")));
            }),
        answers);
  }

  /**
   * Returns the parameters to send again once every visit is made. If one is not, it fails as the
   * server did.
   */
  CompletableFuture<Params> afterVisits(
      List<JsonObject> visits, McpException failure, Params sent) {
    if (++rounds > scope.limits().maxInputRounds()) {
      return failedFuture(tooMany());
    }
    CompletableFuture<Params> next = new CompletableFuture<>();
    AtomicInteger left = new AtomicInteger(visits.size());
    for (int i = 0; i < visits.size() && !next.isDone(); i++) {
      CompletableFuture<JsonObject> answer = desk.answer(InputDesk.ELICITATION, visits.get(i));
      HostWork.cancelWith(next, answer);
      Elicitation.of(visits.get(i))
          .id()
          .ifPresent(
              id ->
                  desk.whenOver(id)
                      .thenRun(() -> answer.complete(JsonValues.object("action", "accept"))));
      answer.whenComplete(
          (result, error) -> {
            if (error != null || !"accept".equals(result.get("action"))) {
              next.completeExceptionally(failure);
            } else if (left.decrementAndGet() == 0) {
              next.complete(sent);
            }
          });
    }
    return next;
  }

  private McpException tooMany() {
    return scope
        .faults()
        .limit("maxInputRounds", scope.limits().maxInputRounds(), spec.describe(scope.faults()))
        .toBuilder()
        .delivery(Delivery.ANSWERED)
        .build();
  }
}
