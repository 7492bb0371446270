package io.piotree.jmh.experiments;

import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexStore;
import io.piotree.baselines.IoCounts;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.system.Directories;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.Dataset;
import io.piotree.jmh.workload.IndexClient;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A freshly loaded index in a directory of its own, and the clock for its writes. */
final class LoadedIndex implements AutoCloseable {
    /** Longer than the pauses between the requests of a flush. */
    private static final long QUIET_NANOS = 25_000_000;

    private static final long POLL_NANOS = 500_000;

    final Setup setup;
    final IndexClient client;
    private final Scratch scratch;
    private final IndexStore store;
    private IoCounts charged;

    LoadedIndex(Path parent, Setup setup, Dataset data) {
        this.setup = setup;
        scratch = new Scratch(parent, setup.kind().toString());
        store = setup.kind().open(scratch.path(), setup.options());
        client = new IndexClient(store.index("entries"), data);
        client.load();
        store.flush();
        charged = store.io();
    }

    /** The I/O since this was last called. */
    IoCounts charge() {
        IoCounts before = charged;
        charged = store.io();
        return charged.since(before);
    }

    /**
     * Repeats an operation that may write. Ours goes on flushing after its caller stops, so its clock runs until it is
     * quiet: otherwise that work would be free, and would slow whoever has the next turn.
     */
    Cost run(long times, Consumer<IndexClient> operation) {
        long start = System.nanoTime();
        for (long i = 0; i < times; i++) {
            operation.accept(client);
        }
        long end = setup.kind() == IndexKind.PIO ? lastIo() : nowThenSync();
        return new Cost(new Tally(times, end - start), charge());
    }

    /** Pays for all that the inserts have put off, and then checks them. */
    Cost flush() {
        Cost cost = new Cost(
                Tally.of(() -> {
                    store.flush();
                    return 0;
                }),
                charge());
        client.checkInserts();
        charge();
        return cost;
    }

    @Override
    public void close() {
        try (scratch) {
            store.close();
        }
    }

    // Untimed. A baseline never syncs, and the next sync of ours would otherwise wait for its writes in the disk's
    // cache.
    private long nowThenSync() {
        long now = System.nanoTime();
        Directories.sync(scratch.path());
        return now;
    }

    private long lastIo() {
        long last = System.nanoTime();
        IoCounts seen = store.io();
        while (System.nanoTime() - last < QUIET_NANOS) {
            LockSupport.parkNanos(POLL_NANOS);
            IoCounts now = store.io();
            if (!now.equals(seen)) {
                seen = now;
                last = System.nanoTime();
            }
        }
        return last;
    }
}
