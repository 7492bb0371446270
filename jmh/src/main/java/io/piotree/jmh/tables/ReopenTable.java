package io.piotree.jmh.tables;

import io.piotree.jmh.report.Cell;
import io.piotree.jmh.system.Scratch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/**
 * The time to open a store in a new JVM: a new one, a closed one, and one whose writer was killed with a full log. That
 * last should not depend on the store's size.
 */
record ReopenTable(String title, Set<Row> rows) implements Plan {
    private static final int FIRST_OPENS = 21;
    private static final int ROUNDS = 4;
    private static final int SMALL = 1_000_000;
    private static final int LARGE = 10_000_000;

    /**
     * The API does not tell how full the log is. So the first kill comes after 3 times the default budget in keys and
     * values, which wraps the log, and the others up to a budget later, to meet it at other points of its cycle.
     */
    private static final int FIRST_KILL = 1_750_000;

    private static final int KILL_SPREAD = 580_000;

    @Override
    public long diskBytes(Run run) {
        return 3 * KilledStore.data(run.scaled(LARGE)).bytes();
    }

    @Override
    public void measure(Run run, Results results) throws IOException {
        if (run.wants(Row.OPEN_NEW, Row.FIRST_PUT, Row.OPEN_CLOSED)) {
            firstOpens(run, results);
        }
        afterKills(run, results, Row.REOPEN_SMALL, run.scaled(SMALL));
        afterKills(run, results, Row.REOPEN_LARGE, run.scaled(LARGE));
    }

    private static void firstOpens(Run run, Results results) {
        List<FirstOpen> ofNew = new ArrayList<>();
        List<FirstOpen> ofClosed = new ArrayList<>();
        while (ofNew.size() < FIRST_OPENS * Math.min(1, run.scale())) {
            try (Scratch scratch = new Scratch(run.directory(), "open")) {
                ofNew.add(FirstOpen.inNewJvm(scratch.path(), run.childFlags()));
                ofClosed.add(FirstOpen.inNewJvm(scratch.path(), run.childFlags()));
            }
        }
        addMedian(results, Row.OPEN_NEW, ofNew.stream().mapToDouble(FirstOpen::openMillis));
        addMedian(results, Row.FIRST_PUT, ofNew.stream().mapToDouble(FirstOpen::putMillis));
        addMedian(results, Row.OPEN_CLOSED, ofClosed.stream().mapToDouble(FirstOpen::openMillis));
    }

    private static void addMedian(Results results, Row row, DoubleStream millis) {
        double[] sorted = millis.sorted().toArray();
        results.add(row, Results.OURS, sorted[sorted.length / 2]);
        results.note(String.format(
                Locale.ROOT,
                "For %s: the median of %d JVMs, from %.0f to %.0f ms.",
                row.label(),
                sorted.length,
                sorted[0],
                sorted[sorted.length - 1]));
    }

    private void afterKills(Run run, Results results, Row row, int entries) throws IOException {
        if (!run.wants(row)) {
            return;
        }
        List<String> flags = new ArrayList<>(List.of("-Xmx" + heapMiB() + "m"));
        flags.addAll(run.childFlags());
        // A run that is scaled down is only a trial, and need not fill the log.
        double share = Math.min(1, run.scale());
        int rounds = (int) Math.ceil(ROUNDS * share);
        List<Double> times = new ArrayList<>();
        try (Scratch scratch = new Scratch(run.directory(), "reopen")) {
            KilledStore store = new KilledStore(scratch.path(), entries);
            store.bulkLoad();
            for (int round = 0; round < rounds; round++) {
                store.killWriterAfter(
                        (long) Math.ceil(share * (FIRST_KILL + (double) KILL_SPREAD * round / ROUNDS)), flags);
                times.add(store.timeOpenInNewJvm(flags));
            }
        }
        results.add(row, Results.OURS, Collections.max(times));
        results.note(KilledStore.data(entries) + ", default options with BUFFERED. Seconds to open, by round: "
                + times.stream().map(time -> Cell.number(time).shown()).collect(Collectors.joining(", ")) + "."
                + (share < 1 ? " At this scale the log may not have filled." : ""));
    }
}
