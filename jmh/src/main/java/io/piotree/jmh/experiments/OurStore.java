package io.piotree.jmh.experiments;

import io.piotree.Durability;
import io.piotree.PioStore;
import io.piotree.Statistics;
import io.piotree.StoreOptions;
import io.piotree.jmh.store.PioAdapter;
import io.piotree.jmh.system.Directories;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import io.piotree.jmh.workload.Versions;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** A store with one tree of some entries, in a directory of its own that goes when it is closed. */
final class OurStore implements AutoCloseable {
    final PioStore store;
    final Client client;
    private final Scratch scratch;

    OurStore(Path parent, Dataset data, StoreOptions options) {
        this(new Scratch(parent, "pio"), data, options);
    }

    private OurStore(Scratch scratch, Dataset data, StoreOptions options) {
        this.scratch = scratch;
        this.store = PioStore.open(scratch.path(), options.withDurability(Durability.DEFERRED));
        this.client = new Client(new PioAdapter(scratch.path(), store), data, new Versions(data));
    }

    /** Closes this store, in which no entry has been overwritten, and opens a copy of its files as they lie. */
    OurStore copy(Path parent, Dataset data, StoreOptions options) throws IOException {
        store.close();
        Scratch target = new Scratch(parent, "pio");
        PathUtils.copyDirectory(scratch.path(), target.path());
        Directories.sync(target.path());
        return new OurStore(target, data, options);
    }

    /** To the data file, for callers and flushes. */
    long requests() {
        Statistics statistics = store.statistics();
        return statistics.reads() + statistics.flushReads() + statistics.writes();
    }

    @Override
    public void close() {
        try (scratch) {
            store.close();
        }
    }
}
