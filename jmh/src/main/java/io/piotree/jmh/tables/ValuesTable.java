package io.piotree.jmh.tables;

import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.workload.Dataset;
import java.util.List;
import java.util.Set;

/** The same amount of data, put at random and then read, in values of several lengths. */
record ValuesTable(String title, Set<Row> rows) implements Plan {
    private static final int BUDGET_MIB = 32;
    private static final long BYTES = 400_000_000;
    private static final int FEWEST_ENTRIES = 20;

    private record Size(int length, Row put, Row get) {}

    private static final List<Size> SIZES = List.of(
            new Size(1000, Row.PUT_1K, Row.GET_1K),
            new Size(4 << 10, Row.PUT_4K, Row.GET_4K),
            new Size(16 << 10, Row.PUT_16K, Row.GET_16K),
            new Size(1 << 20, Row.PUT_1M, Row.GET_1M));

    @Override
    public List<StoreKind> stores() {
        return List.of(StoreKind.PIO, StoreKind.ROCKSDB, StoreKind.ROCKSDB_BLOB);
    }

    @Override
    public long diskBytes(Run run) {
        return 4 * data(run, 1 << 20).bytes() * run.stores().size();
    }

    private static Dataset data(Run run, int length) {
        return new Dataset((int) Math.max(FEWEST_ENTRIES, BYTES * run.scale() / length), 16, length);
    }

    @Override
    public void measure(Run run, Results results) {
        results.note("For each length, about " + data(run, 1000).bytes() / 1_000_000
                + " MB of random bytes under keys of 16; a budget of " + BUDGET_MIB + " MiB.");
        for (Size size : SIZES) {
            if (run.wants(size.put(), size.get())) {
                Dataset data = data(run, size.length());
                Lineup.rehearse(run, data, StoreConfig.buffered(BUDGET_MIB / 4));
                try (Lineup lineup = new Lineup(run, results, data, StoreConfig.buffered(BUDGET_MIB))) {
                    lineup.subjects().forEach(subject -> lineup.load(size.put(), subject, data::shuffled));
                    lineup.inTurns(size.get(), Workloads::gets);
                }
            }
        }
    }
}
