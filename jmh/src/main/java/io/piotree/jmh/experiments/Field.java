package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.jmh.measure.Race;
import io.piotree.jmh.measure.Step;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.workload.IndexClient;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The indexes of one point, loaded side by side. They take turns, so that a slow spell falls on all alike. */
final class Field implements AutoCloseable {
    private static final int MAX_TURNS = 10;

    /** A B+-tree's operations all cost the same, so a sample of them will do. */
    private static final int BTREE_SAMPLE = 30_000;

    private final List<LoadedIndex> indexes = new ArrayList<>();
    private final double seconds;

    Field(Lab lab, List<Setup> setups) {
        seconds = lab.seconds;
        try {
            setups.forEach(setup -> indexes.add(lab.load(setup)));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Times an operation that only reads, after filling the caches with it. */
    Map<Setup, Cost> read(Consumer<IndexClient> operation) {
        Race race = Race.warm(indexes, index -> Step.single(() -> operation.accept(index.client)), seconds, MAX_TURNS);
        indexes.forEach(LoadedIndex::charge);
        Iterator<Tally> tallies = race.run().iterator();
        Map<Setup, Cost> costs = new LinkedHashMap<>();
        indexes.forEach(index -> costs.put(index.setup, new Cost(tallies.next(), index.charge())));
        return costs;
    }

    /** Has each do an operation that may write, so many times. What they put off is paid by {@link #flush}. */
    Map<Setup, Cost> write(long times, Consumer<IndexClient> operation) {
        Map<Setup, Cost> costs = new LinkedHashMap<>();
        long turns = Math.max(1, Math.min(MAX_TURNS, times / 1000));
        for (long turn = 0; turn < turns; turn++) {
            for (LoadedIndex index : indexes) {
                long share = index.setup.kind() == IndexKind.BTREE ? Math.min(times, BTREE_SAMPLE) : times;
                costs.merge(index.setup, index.run(share / turns, operation), Cost::plus);
            }
        }
        return costs;
    }

    /** Adds each one's flush to the costs of its writes. */
    Map<Setup, Cost> flush(Map<Setup, Cost> writes) {
        indexes.forEach(index -> writes.merge(index.setup, index.flush(), Cost::plus));
        return writes;
    }

    @Override
    public void close() {
        indexes.forEach(LoadedIndex::close);
    }
}
