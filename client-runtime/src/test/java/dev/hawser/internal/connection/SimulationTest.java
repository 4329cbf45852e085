package dev.hawser.internal.connection;

import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;

/**
 * Random histories against the real supervisor, authority and RPC layer. {@code
 * -Dsimulation.histories} sets how many.
 */
class SimulationTest {
  @Provide
  Arbitrary<List<Simulation.Step>> histories() {
    Arbitrary<Simulation.Action> actions =
        Arbitraries.frequency(
            Arrays.stream(Simulation.Action.values())
                .map(action -> Tuple.of(action.weight, action))
                .toList());
    return Combinators.combine(
            actions,
            Arbitraries.integers().between(0, 9239).withDistribution(RandomDistribution.uniform()))
        .as(Simulation.Step::new)
        .list()
        .ofMaxSize(120)
        .withSizeDistribution(RandomDistribution.uniform());
  }

  @Property(seed = "20261225")
  void everyHistoryKeepsGuaranteesOneToFive(
      @ForAll("histories") List<Simulation.Step> history,
      @ForAll boolean stateless,
      @ForAll long seed) {
    new Simulation(stateless, seed).run(history);
  }
}
