package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.jmh.measure.Tally;
import io.piotree.trace.TraceReplay;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Figure 13 (b), section 4.2. */
final class TpccThreads implements Replays.OnTheTrace {
    @Override
    public List<Integer> points() {
        return List.of(1, 2, 4, 8, 16, 32);
    }

    @Override
    public Report run(Lab lab, List<Integer> points) throws IOException {
        Figure figure = new Figure(lab, "Figure 13 (b). TPC-C by the number of threads", "Threads");
        try (Replays replays = new Replays(lab)) {
            for (int threads : points) {
                Map<Setup, Cost> costs = new LinkedHashMap<>();
                replays.run(List.of(replays.pio(), replays.inPlace(IndexKind.BLINK)), threads)
                        .forEach((setup, rounds) ->
                                rounds.forEach(round -> costs.merge(setup, cost(round), Cost::plus)));
                figure.plot(threads, "TPC-C", costs);
            }
            return figure.report(replays.method());
        }
    }

    private static Cost cost(TraceReplay.Result result) {
        return new Cost(new Tally(result.operations(), (long) (result.seconds() * 1e9)), result.io());
    }
}
