package io.piotree.jmh.tables;

import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.store.StoreFactory;
import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Tables S, A, B and C: one thread fills each store in random order, reads it in every way, then mixes the two. */
record MainTable(String title, Dataset whole, Memory memory, int budgetMiB) implements Plan {
    enum Memory {
        /** No budget is given, and the machine has room for the data. */
        SPARE,
        /** The budget is far less than the data. */
        SHORT,
        /** The data fits the budget. */
        AMPLE
    }

    private static final int COLD_TURNS = 4;

    /** Writes are timed for longer than reads, so that write buffers fill and their deferred work is typical. */
    private static final int MIXED_TIME_FACTOR = 3;

    @Override
    public Set<Row> rows() {
        Set<Row> rows = EnumSet.range(Row.PUT, Row.WRITTEN);
        if (memory != Memory.SHORT) {
            rows.removeAll(Set.of(Row.FIO_KEYS, Row.FIO_READS));
        }
        if (memory == Memory.SPARE) {
            rows.add(Row.COLD_GETALL);
        }
        return rows;
    }

    @Override
    public List<StoreKind> stores() {
        return memory == Memory.AMPLE
                ? List.of(StoreKind.PIO, StoreKind.ROCKSDB, StoreKind.LMDB, StoreKind.MVSTORE)
                : Plan.super.stores();
    }

    /** MVStore's cache is on the heap. */
    @Override
    public int heapMiB() {
        return memory == Memory.AMPLE ? 6 * budgetMiB : Plan.super.heapMiB();
    }

    @Override
    public long diskBytes(Run run) {
        // MVStore copies a page for each put, and keeps the old one for 45 seconds.
        long copies = run.stores().stream()
                .mapToLong(store -> store == StoreKind.MVSTORE ? 40 : 3)
                .sum();
        return data(run).bytes() * copies + GetAllBesideFio.fileBytes(data(run));
    }

    private Dataset data(Run run) {
        return whole.resized(run.scaled(whole.entries()));
    }

    @Override
    public void measure(Run run, Results results) throws IOException {
        Dataset data = data(run);
        StoreConfig config = StoreConfig.buffered(budgetMiB);
        String budget = config.hasBudget() ? "a budget of " + budgetMiB + " MiB" : "each store on its defaults";
        results.note(data + ", " + budget + ", one client thread.");
        if (!run.rows().equals(Set.of(Row.BULK_SPACE))) {
            Dataset capped = whole.resized(Math.min(whole.entries(), data.entries()));
            Lineup.rehearse(run, capped, StoreConfig.buffered(memory == Memory.SPARE ? 0 : Math.max(8, budgetMiB / 8)));
            try (Lineup lineup = new Lineup(run, results, data, config)) {
                lineup.subjects().forEach(subject -> load(lineup, subject, results));
                if (memory == Memory.AMPLE) {
                    lineup.subjects().forEach(MainTable::warm);
                }
                lineup.inTurns(Row.GET, Workloads::gets);
                lineup.inTurns(Row.ZIPF, Workloads::zipfGets);
                lineup.inTurns(Row.ABSENT, Workloads::absentGets);
                lineup.inTurns(Row.GETALL, subject -> Workloads.getAlls(subject, 4));
                GetAllBesideFio.measure(run, lineup, results);
                lineup.inTurns(Row.SCAN_100, Workloads::shortScans);
                lineup.inTurns(Row.SCAN_10000, Workloads::longScans);
                lineup.inTurns(Row.SCAN_ALL, Workloads::fullScans, false);
                lineup.inSequence(Row.MIXED, MIXED_TIME_FACTOR * run.seconds(), Workloads::zipfGetsAndPuts);
                lineup.cold(Row.COLD_GETALL, COLD_TURNS, Workloads::coldGetAlls);
            }
        }
        if (run.wants(Row.BULK_SPACE)) {
            for (StoreFactory factory : run.stores()) {
                try (Subject subject = new Subject(factory, run.directory(), data, config)) {
                    subject.client().bulkLoad();
                    subject.store().finish();
                    results.add(Row.BULK_SPACE, subject.label(), space(subject));
                    subject.checkSample();
                }
            }
        }
    }

    private static void load(Lineup lineup, Subject subject, Results results) {
        Dataset data = subject.data();
        Lineup.Load load = lineup.load(Row.PUT, subject, data::shuffled);
        results.add(Row.PUT_WORST, subject.label(), load.latencies().getMaxValue() / 1e6);
        results.add(Row.PUT_P999, subject.label(), load.latencies().getValueAtPercentile(99.9) / 1e6);
        results.add(Row.SPACE, subject.label(), space(subject));
        results.add(Row.WRITTEN, subject.label(), (double) load.bytesWritten() / data.bytes());
    }

    private static double space(Subject subject) {
        return (double) subject.store().bytesOnDisk() / subject.data().bytes();
    }

    // Both ways, since a store may cache what it scans apart from what it gets.
    private static void warm(Subject subject) {
        Client client = subject.client();
        client.scanAll();
        for (int index = 0; index < subject.data().entries(); index++) {
            client.get(subject.data().shuffled(index));
        }
    }
}
