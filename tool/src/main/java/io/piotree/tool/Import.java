package io.piotree.tool;

import io.piotree.CorruptionException;
import io.piotree.Cursor;
import io.piotree.KeyRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Copies a RocksDB database into a store that is not yet published, and checks the copy. */
final class Import {
    private static final String FAILED = "the check failed, so no store was made: ";
    private static final int BAR_WIDTH = 20;
    private static final int SHOWN_DIGITS = 16;

    private final NewStore store;
    private final List<FamilyCopy.Result> copies = new ArrayList<>();
    /** Read by the thread that reports. */
    private volatile Supplier<String> progress = () -> "opening the source, and replaying its write-ahead log";

    Import(NewStore store) {
        this.store = store;
    }

    String progress() {
        return progress.get();
    }

    void copy(RocksDirectory directory) throws IOException {
        try (RocksSource source = new RocksSource(directory)) {
            long estimate = source.estimatedEntries();
            progress = () -> bar("copied", store.entries(), estimate);
            for (RocksFamily family : source.families()) {
                copies.add(FamilyCopy.run(source, family, store));
            }
        }
        store.endTree();
    }

    /** The new store's clock stands at 0, so this also sees entries that have expired. */
    void check() throws IOException {
        try {
            // A scan may be served from the cache, and this is not.
            progress = () -> "verifying the new store's files";
            store.store.verify();
            compare();
        } catch (CorruptionException e) {
            throw new IOException(FAILED + e.getMessage(), e);
        }
    }

    private void compare() throws IOException {
        AtomicLong checked = new AtomicLong();
        progress = () -> bar("checked", checked.get(), store.entries());
        for (FamilyCopy.Result copy : copies) {
            Tally tally = new Tally();
            try (Cursor cursor = store.store.tree(copy.tree()).scan(KeyRange.all())) {
                while (cursor.next()) {
                    tally.add(cursor.key(), cursor.value(), cursor.expiry());
                    checked.incrementAndGet();
                }
            }
            Tally.Total found = tally.total();
            if (!found.equals(copy.total())) {
                throw new IOException(FAILED + "the tree " + Notation.name(copy.tree()) + " has " + describe(found)
                        + ", and the source " + describe(copy.total()));
            }
        }
    }

    void report(Streams streams) throws IOException {
        for (FamilyCopy.Result copy : copies) {
            streams.println(Notation.name(copy.tree()) + ": " + describe(copy.total()));
            for (String note : copy.notes()) {
                streams.println("  " + note);
            }
        }
    }

    /** It stops short of full, since the total may be an estimate that is too low. */
    static String bar(String verb, long done, long total) {
        int percent = (int) Math.min(99, 100 * done / Math.max(1, total));
        int filled = percent * BAR_WIDTH / 100;
        return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " + percent + "%, " + verb + " "
                + Words.entries(done);
    }

    private static String describe(Tally.Total total) {
        return Words.entries(total.count()) + " with the hash " + total.hash().substring(0, SHOWN_DIGITS);
    }
}
