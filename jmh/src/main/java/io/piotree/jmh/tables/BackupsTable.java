package io.piotree.jmh.tables;

import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.system.Directories;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** A first backup, and one onto it after each of two kinds of change, while a writer goes on. */
record BackupsTable(String title, Set<Row> rows) implements Plan {
    private static final int BUDGET_MIB = 64;
    private static final StoreConfig CONFIG = StoreConfig.buffered(BUDGET_MIB);
    private static final int NANOS_BETWEEN_PUTS = 100_000;

    @Override
    public long diskBytes(Run run) {
        return 6 * data(run).bytes() * run.stores().size();
    }

    private static Dataset data(Run run) {
        return new Dataset(run.scaled(3_000_000), 16, 100);
    }

    @Override
    public void measure(Run run, Results results) {
        Dataset data = data(run);
        int changed = data.entries() / 100;
        results.note(data + ", a budget of " + BUDGET_MIB + " MiB. During each backup one thread puts one entry again "
                + "and again, as it was. The last backup is restored and checked.");
        try (Lineup lineup = new Lineup(run, results, data, CONFIG)) {
            for (Subject subject : lineup.subjects()) {
                // This table has no such row, so the load is not reported.
                lineup.load(Row.PUT, subject, data::shuffled);
                try (Scratch backups = new Scratch(run.directory(), "backups");
                        Scratch restored = new Scratch(run.directory(), "restored")) {
                    Path path = backups.path();
                    backUp(subject, path, results, Row.FIRST_BACKUP, Row.FIRST_BACKUP_TIME, Row.FIRST_BACKUP_PAUSE);
                    IntStream.range(0, changed).map(i -> data.entries() / 3 + i).forEach(subject.client()::overwrite);
                    backUp(subject, path, results, Row.ADJACENT, Row.ADJACENT_TIME, Row.ADJACENT_PAUSE);
                    IntStream.range(0, changed).map(data::shuffled).forEach(subject.client()::overwrite);
                    backUp(subject, path, results, Row.SCATTERED, Row.SCATTERED_TIME, Row.SCATTERED_PAUSE);
                    subject.store().restoreBackup(path, restored.path());
                    subject.blamed(Row.SCATTERED, () -> subject.checkCopy(restored.path(), CONFIG));
                }
            }
        }
    }

    private static void backUp(Subject subject, Path backups, Results results, Row bytes, Row time, Row pause) {
        subject.store().finish();
        Directories.sync(subject.directory());
        long before = Directories.deepSize(backups);
        Client writer = subject.client();
        CompletableFuture<Long> nanos = CompletableFuture.supplyAsync(
                () -> {
                    long start = System.nanoTime();
                    subject.store().addBackup(backups);
                    return System.nanoTime() - start;
                },
                work -> new Thread(work, "backup").start());
        long worst = 0;
        do {
            long start = System.nanoTime();
            writer.put(0);
            worst = Math.max(worst, System.nanoTime() - start);
            LockSupport.parkNanos(NANOS_BETWEEN_PUTS);
        } while (!nanos.isDone());
        results.add(time, subject.label(), nanos.join() / 1e9);
        results.add(bytes, subject.label(), (Directories.deepSize(backups) - before) / (double) (1 << 20));
        results.add(pause, subject.label(), worst / 1e6);
    }
}
