package io.piotree.tool.probe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Gives every trial a short turn, again and again. A stall, or a neighbour's burst, then spoils one turn of many trials
 * and not every turn of one, and the median drops it.
 */
final class Rounds {
    /** A device so slow that its batches outlast their turns gets fewer rounds rather than much more time. */
    private static final double TOLERATED_OVERRUN = 1.25;

    private Rounds() {}

    /** The rates are in the order of the trials. There is always one round, however long it takes. */
    static List<Rate> run(Map<Trial, Turn> trials, int rounds, long turnNanos, long totalNanos, Consumer<String> status)
            throws IOException {
        Map<Trial, List<Turn.Sample>> samples = new LinkedHashMap<>();
        long start = System.nanoTime();
        for (int round = 1; round <= rounds; round++) {
            status.accept("round " + round + " of " + rounds);
            for (Map.Entry<Trial, Turn> trial : trials.entrySet()) {
                samples.computeIfAbsent(trial.getKey(), first -> new ArrayList<>())
                        .add(trial.getValue().take(turnNanos));
            }
            double afterAnother = (double) (System.nanoTime() - start) / round * (round + 1);
            if (afterAnother > totalNanos * TOLERATED_OVERRUN) {
                break;
            }
        }
        return samples.entrySet().stream()
                .map(each -> Rate.of(each.getKey(), each.getValue()))
                .toList();
    }
}
