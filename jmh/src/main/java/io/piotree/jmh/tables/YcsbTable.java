package io.piotree.jmh.tables;

import io.piotree.jmh.store.StoreFactory;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.ycsb.Workload;
import io.piotree.jmh.ycsb.Ycsb;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** YCSB's workloads A to F. Each store is loaded once, and they take turns by workload. */
record YcsbTable(String title, Set<Row> rows) implements Plan {
    private static final int RECORDS = 300_000;
    private static final int BUDGET_MIB = 32;

    /** Those that insert come last, as YCSB advises. */
    private static final List<Workload> ORDER =
            List.of(Workload.A, Workload.B, Workload.C, Workload.F, Workload.D, Workload.E);

    @Override
    public long diskBytes(Run run) {
        return 5000L * run.scaled(RECORDS) * run.stores().size();
    }

    @Override
    public void measure(Run run, Results results) {
        int records = run.scaled(RECORDS);
        long seconds = (long) Math.ceil(2 * run.seconds());
        results.note(String.format(
                Locale.ROOT,
                "%,d records of ten 100-byte fields, a budget of %d MiB, one client thread, dataintegrity on."
                        + " Each workload runs for %d s in a new JVM, then finishes its deferred work.",
                records,
                BUDGET_MIB,
                seconds));
        List<String> flags = new ArrayList<>(heapFlags());
        flags.addAll(run.childFlags());
        try (Scratch all = new Scratch(run.directory(), "ycsb")) {
            Map<String, Ycsb> clients = new LinkedHashMap<>();
            for (StoreFactory store : run.stores()) {
                Ycsb client = new Ycsb(store.label(), new Scratch(all.path(), store.label()).path(), BUDGET_MIB, flags);
                clients.put(store.label(), client);
                results.add(Row.YCSB_LOAD, store.label(), client.load(records).perSecond());
            }
            for (Workload workload : ORDER) {
                Row row = Row.valueOf("YCSB_" + workload);
                if (run.wants(row)) {
                    clients.forEach((store, client) -> results.add(
                            row, store, client.run(workload, seconds).perSecond()));
                }
            }
        }
    }
}
