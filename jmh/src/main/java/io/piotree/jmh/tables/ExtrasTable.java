package io.piotree.jmh.tables;

import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.workload.Dataset;
import java.util.Set;

/** Other shapes of work, all on data larger than the budget. */
record ExtrasTable(String title, Set<Row> rows) implements Plan {
    private static final int BUDGET_MIB = 32;
    private static final StoreConfig CONFIG = StoreConfig.buffered(BUDGET_MIB);

    @Override
    public long diskBytes(Run run) {
        return 6 * small(run).bytes() * run.stores().size();
    }

    private static Dataset small(Run run) {
        return new Dataset(run.scaled(2_000_000), 16, 100);
    }

    @Override
    public void measure(Run run, Results results) {
        Dataset small = small(run);
        results.note(small + ", a budget of " + BUDGET_MIB + " MiB.");
        if (run.wants(Row.ASCENDING)) {
            try (Lineup lineup = new Lineup(run, results, small, CONFIG)) {
                lineup.subjects().forEach(subject -> lineup.load(Row.ASCENDING, subject, index -> index));
            }
        }
        if (run.wants(Row.READERS, Row.SCAN_WRITE, Row.SYNC_WRITERS)) {
            try (Lineup lineup = new Lineup(run, results, small, CONFIG)) {
                // This table has no such row, so the load is not reported.
                lineup.subjects().forEach(subject -> lineup.load(Row.PUT, subject, small::shuffled));
                lineup.inTurns(Row.READERS, subject -> Workloads.parallelGets(subject, 8));
                lineup.inSequence(Row.SCAN_WRITE, 2 * run.seconds(), Workloads::scansBetweenPuts);
                lineup.inSequence(Row.SYNC_WRITERS, 2 * run.seconds(), subject -> {
                    subject.reopen(CONFIG.synced());
                    return Workloads.parallelPuts(subject, 16);
                });
            }
        }
    }
}
