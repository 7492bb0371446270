package io.piotree.jmh.tables;

import io.piotree.instruments.fio.Fio;
import io.piotree.io.Backend;
import io.piotree.io.Direction;
import io.piotree.jmh.device.FioTurns;
import io.piotree.jmh.device.Psync;
import io.piotree.jmh.device.TestFile;
import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.measure.Race;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.workload.Dataset;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How much of the disk's parallelism psync I/O gets, and how much of that reaches a caller. */
record DiskTable(String title, Set<Row> rows) implements Plan {
    private static final int BUDGET_MIB = 16;

    @Override
    public long diskBytes(Run run) {
        return fileBytes(run) + 2 * data(run).bytes();
    }

    private static long fileBytes(Run run) {
        return (long) run.scaled(1 << 18) * Psync.BLOCK;
    }

    private static Dataset data(Run run) {
        return new Dataset(run.scaled(4_000_000), 16, 100);
    }

    @Override
    public void measure(Run run, Results results) throws IOException {
        if (run.wants(Row.URING_READ, Row.URING_WRITE, Row.AIO_READ, Row.AIO_WRITE, Row.NETTY_READ, Row.NETTY_WRITE)) {
            results.note("Random 4 KiB direct requests in batches of " + FioTurns.DEPTH + ", on a file of "
                    + (fileBytes(run) >> 20) + " MiB" + (Fio.isInstalled() ? "." : ". fio is not installed."));
            try (TestFile file = new TestFile(run.directory(), fileBytes(run))) {
                psync(run, results, Row.URING_READ, file, Backend.IO_URING, Direction.READ);
                psync(run, results, Row.URING_WRITE, file, Backend.IO_URING, Direction.WRITE);
                psync(run, results, Row.AIO_READ, file, Backend.AIO, Direction.READ);
                psync(run, results, Row.AIO_WRITE, file, Backend.AIO, Direction.WRITE);
                psync(run, results, Row.NETTY_READ, file, Backend.NETTY, Direction.READ);
                psync(run, results, Row.NETTY_WRITE, file, Backend.NETTY, Direction.WRITE);
            }
        }
        if (run.wants(Row.COLD_GETALL, Row.ASYNC_GET)) {
            coldGets(run, results);
        }
    }

    private static void psync(Run run, Results results, Row row, TestFile file, Backend backend, Direction direction)
            throws IOException {
        if (!run.wants(row)) {
            return;
        }
        Psync psync;
        try {
            psync = new Psync(file, backend, direction, FioTurns.DEPTH);
        } catch (IOException e) {
            results.note("No row for " + row.label() + ": " + e.getMessage());
            return;
        }
        try (psync) {
            Map<String, Contender> contenders = new LinkedHashMap<>(Map.of(Results.OURS, Contender.repeating(psync)));
            if (Fio.isInstalled()) {
                contenders.put("fio", FioTurns.inBatches(file, backend, direction));
            }
            race(run, results, row, contenders);
        }
    }

    private static void coldGets(Run run, Results results) {
        Dataset data = data(run);
        StoreConfig config = StoreConfig.buffered(BUDGET_MIB);
        results.note(
                "The gets take uniform keys from " + data + ", bulk-loaded, with a budget of " + BUDGET_MIB + " MiB.");
        try (Subject subject = new Subject(StoreKind.PIO, run.directory(), data, config)) {
            subject.client().bulkLoad();
            subject.reopen(config);
            race(run, results, Row.COLD_GETALL, Workloads.getAlls(subject, 4), "loop of get", Workloads.gets(subject));
            race(
                    run,
                    results,
                    Row.ASYNC_GET,
                    Workloads.asyncGets(subject),
                    "getAll of 256",
                    Workloads.getAlls(subject, 11));
        }
    }

    private static void race(Run run, Results results, Row row, Contender ours, String name, Contender other) {
        if (run.wants(row)) {
            Map<String, Contender> contenders = new LinkedHashMap<>(Map.of(Results.OURS, ours));
            contenders.put(name, other);
            race(run, results, row, contenders);
        }
    }

    private static void race(Run run, Results results, Row row, Map<String, Contender> contenders) {
        Race race = new Race(List.copyOf(contenders.values()), run.seconds());
        race.warmUp();
        List<Tally> tallies = race.run();
        int place = 0;
        for (String name : contenders.keySet()) {
            results.add(row, name, tallies.get(place++).perSecond());
        }
    }
}
