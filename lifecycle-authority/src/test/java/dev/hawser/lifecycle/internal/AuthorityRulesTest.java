package dev.hawser.lifecycle.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.hawser.api.Delivery;
import dev.hawser.api.ErrorCode;
import dev.hawser.api.LifecycleState;
import dev.hawser.api.McpException;
import dev.hawser.api.Phase;
import dev.hawser.api.Receipt;
import dev.hawser.lifecycle.internal.store.MemoryStore;
import dev.hawser.lifecycle.internal.store.Tally;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import org.junit.jupiter.api.Test;

/** Drives the authority with arbitrary operations, beside a plain model of its rules. */
class AuthorityRulesTest {
  private static final String EXITS = " RECONNECTING DISCONNECTING FAILED DISABLED";
  private static final Map<Phase, String> TABLE =
      Map.of(
          Phase.DISABLED,
          "IDLE",
          Phase.IDLE,
          "CONNECTING RECONNECTING DISABLED",
          Phase.CONNECTING,
          "INITIALIZING" + EXITS,
          Phase.INITIALIZING,
          "DISCOVERING" + EXITS,
          Phase.DISCOVERING,
          "READY" + EXITS,
          Phase.READY,
          EXITS,
          Phase.RECONNECTING,
          "INITIALIZING" + EXITS,
          Phase.DISCONNECTING,
          "IDLE RECONNECTING FAILED DISABLED",
          Phase.FAILED,
          "CONNECTING RECONNECTING DISCONNECTING IDLE DISABLED");
  private static final Set<Phase> LIVE = Set.of(Phase.INITIALIZING, Phase.DISCOVERING, Phase.READY);

  enum Kind {
    MOVE,
    MOVE_ON,
    REGISTER,
    ANSWER,
    CANCEL,
    DESIRE
  }

  record Operation(Kind kind, boolean oldToken, int choice) {}

  @Provide
  Arbitrary<List<Operation>> histories() {
    return Combinators.combine(
            Arbitraries.frequency(
                Tuple.of(2, Kind.MOVE),
                Tuple.of(4, Kind.MOVE_ON),
                Tuple.of(6, Kind.REGISTER),
                Tuple.of(4, Kind.ANSWER),
                Tuple.of(1, Kind.CANCEL),
                Tuple.of(1, Kind.DESIRE)),
            Arbitraries.frequency(Tuple.of(5, false), Tuple.of(1, true)),
            Arbitraries.integers().between(0, 999))
        .as(Operation::new)
        .list()
        .ofMaxSize(150);
  }

  @Property(tries = 1000, seed = "20260728")
  void anySequenceOfOperationsKeepsTheRules(@ForAll("histories") List<Operation> history) {
    Model model = new Model();
    for (Operation operation : history) {
      model.apply(operation);
      model.check();
    }
  }

  @Test
  void everyMoveIsAllowedOrRefusedAsTheTableSays() {
    for (Phase from : Phase.values()) {
      for (Phase to : Phase.values()) {
        assertThat(Transitions.allows(from, to))
            .as("%s to %s", from, to)
            .isEqualTo(allowed(from, to));
      }
    }
  }

  @Test
  void onlyTheLast512ReceiptsAreKept() {
    VirtualTime time = new VirtualTime();
    LifecycleAuthority authority = new Owner(MemoryStore.exclusive(), time).ready(time).authority;
    for (int i = 0; i < 600; i++) {
      long id = authority.register(authority.generation(), new FakeRequest());
      time.advance(Duration.ofMillis(3));
      authority.settle(authority.generation(), id, null, Delivery.ANSWERED);
    }

    List<Receipt> receipts = authority.snapshot().receipts();
    assertThat(receipts).hasSize(512);
    assertThat(receipts.get(0).requestId()).isEqualTo(89);
    assertThat(receipts.get(511).elapsed()).isEqualTo(Duration.ofMillis(3));
  }

  private static boolean allowed(Phase from, Phase to) {
    return List.of(TABLE.get(from).split(" ")).contains(to.name());
  }

  private static final class Model {
    final MemoryStore store = MemoryStore.shared();
    final LifecycleAuthority authority = new Owner(store, new VirtualTime()).authority;
    final List<Generation> tokens = new ArrayList<>(List.of(authority.generation()));
    final Map<Long, FakeRequest> requests = new HashMap<>();
    final Set<Long> pending = new HashSet<>();
    final Set<Long> answered = new HashSet<>();
    final Set<Long> abandoned = new HashSet<>();
    final Map<Discard, Long> strays = new EnumMap<>(Discard.class);
    Phase phase = Phase.IDLE;
    Set<String> desired = Set.of();

    Model() {
      authority.seize().join();
    }

    void apply(Operation operation) {
      int latest = tokens.size() - 1;
      boolean stale = operation.oldToken() && latest > 0;
      Generation token = tokens.get(stale ? operation.choice() % latest : latest);
      long id = requests.size() + 1 - operation.choice() % 5;
      switch (operation.kind()) {
        case MOVE -> move(token, stale, Phase.values()[operation.choice() % 9]);
        case MOVE_ON -> move(token, stale, onward());
        case REGISTER -> register(token, stale);
        case ANSWER -> answer(token, stale, id);
        case CANCEL ->
            assertThat(authority.settle(token, id, ErrorCode.CANCELLED, Delivery.UNKNOWN))
                .isEqualTo(!stale && pending.remove(id));
        case DESIRE -> desire(token, stale, Set.of("uri:" + operation.choice()));
        default -> throw new AssertionError(operation);
      }
    }

    private Phase onward() {
      return Stream.of(
              Phase.READY, Phase.DISCOVERING, Phase.INITIALIZING, Phase.CONNECTING, Phase.IDLE)
          .filter(to -> allowed(phase, to))
          .findFirst()
          .orElse(Phase.READY);
    }

    private void move(Generation token, boolean stale, Phase to) {
      if (stale) {
        assertFenced(() -> authority.move(token, to, null));
      } else if (!allowed(phase, to)) {
        assertThatIllegalStateException().isThrownBy(() -> authority.move(token, to, null));
      } else {
        Generation next = authority.move(token, to, null);
        phase = to;
        if (to == Phase.CONNECTING || to == Phase.RECONNECTING) {
          tokens.add(next);
        }
        if (!LIVE.contains(to)) {
          abandoned.addAll(pending);
          pending.clear();
        }
      }
    }

    private void register(Generation token, boolean stale) {
      FakeRequest request = new FakeRequest();
      long id = authority.register(token, request);
      if (stale || !LIVE.contains(phase)) {
        assertThat(id).isEqualTo(LifecycleAuthority.REFUSED);
      } else {
        assertThat(requests.put(id, request)).as("a request that had id %d before", id).isNull();
        pending.add(id);
      }
    }

    private void answer(Generation token, boolean stale, long id) {
      boolean delivered = !stale && pending.remove(id);
      assertThat(authority.find(token, id)).isSameAs(delivered ? requests.get(id) : null);
      assertThat(authority.settle(token, id, null, Delivery.ANSWERED)).isEqualTo(delivered);
      if (delivered) {
        answered.add(id);
        return;
      }
      Discard expected = Discard.STALE_REPLY;
      if (!stale && !requests.containsKey(id)) {
        expected = Discard.UNMATCHED_REPLY;
      } else if (!stale && answered.contains(id)) {
        expected = Discard.DUPLICATE_REPLY;
      }
      assertThat(authority.countStray(token, id)).isEqualTo(expected);
      strays.merge(expected, 1L, Long::sum);
    }

    private void desire(Generation token, boolean stale, Set<String> uris) {
      if (stale) {
        assertFenced(() -> authority.desire(token, uris));
      } else {
        authority.desire(token, uris);
        desired = uris;
      }
    }

    private static void assertFenced(Runnable operation) {
      assertThat(catchThrowableOfType(McpException.class, operation::run).code())
          .isEqualTo(ErrorCode.FENCED);
    }

    void check() {
      authority.sync().join();
      for (LifecycleState state :
          List.of(authority.snapshot(), store.read("tests").join().get(0))) {
        assertThat(state.phase()).isEqualTo(phase);
        assertThat(state.generation()).isEqualTo(tokens.size() - 1);
        assertThat(state.subscriptions()).isEqualTo(desired);
        assertThat(state.counters())
            .isEqualTo(
                new Tally(
                    requests.size(),
                    requests.size() - pending.size(),
                    pending.size(),
                    strays.getOrDefault(Discard.DUPLICATE_REPLY, 0L),
                    strays.getOrDefault(Discard.STALE_REPLY, 0L),
                    strays.getOrDefault(Discard.UNMATCHED_REPLY, 0L),
                    0,
                    0,
                    0));
      }
      requests.forEach(
          (id, request) ->
              assertThat(request.abandonments).hasSize(abandoned.contains(id) ? 1 : 0));
    }
  }
}
