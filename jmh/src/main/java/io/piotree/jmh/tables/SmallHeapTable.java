package io.piotree.jmh.tables;

import io.piotree.jmh.measure.Step;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.system.ThisProcess;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import java.util.EnumSet;
import java.util.Set;

/** Whether the budget really bounds our memory: data far larger than the heap goes in and comes back. */
record SmallHeapTable(String title, Dataset whole, int budgetMiB) implements Plan {
    @Override
    public Set<Row> rows() {
        return EnumSet.range(Row.HEAP_PUT, Row.HEAP_RESIDENT);
    }

    @Override
    public int heapMiB() {
        return 64;
    }

    @Override
    public long diskBytes(Run run) {
        return 3 * data(run).bytes();
    }

    private Dataset data(Run run) {
        return whole.resized(run.scaled(whole.entries()));
    }

    @Override
    public void measure(Run run, Results results) {
        Dataset data = data(run);
        StoreConfig config = StoreConfig.buffered(budgetMiB);
        results.note(data + ", put in random order, with a budget of " + budgetMiB
                + " MiB. getAll takes 256 keys at a time, in key order.");
        long idle = ThisProcess.residentBytes();
        try (Subject subject = new Subject(StoreKind.PIO, run.directory(), data, config)) {
            time(results, Row.HEAP_PUT, () -> {
                subject.client().putAll();
                subject.closeStore();
            });
            time(results, Row.HEAP_OPEN, () -> subject.reopen(config));
            Client client = subject.client();
            if (run.wants(Row.HEAP_SCAN)) {
                time(results, Row.HEAP_SCAN, client::scanAll);
            }
            if (run.wants(Row.HEAP_GETALL)) {
                time(results, Row.HEAP_GETALL, () -> getEverything(client, data.entries()));
            }
        }
        results.add(Row.HEAP_RESIDENT, Results.OURS, (ThisProcess.peakResidentBytes() - idle) / (double) (1 << 20));
    }

    private static void getEverything(Client client, int entries) {
        for (int start = 0; start < entries; start += Client.BATCH) {
            int first = start;
            client.getAll(Math.min(Client.BATCH, entries - first), place -> first + place);
        }
    }

    private static void time(Results results, Row row, Runnable work) {
        results.add(row, Results.OURS, Tally.of(Step.single(work)).seconds());
    }
}
