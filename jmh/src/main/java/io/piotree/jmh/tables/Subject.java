package io.piotree.jmh.tables;

import static java.util.Objects.requireNonNull;

import io.piotree.instruments.memory.Reclaims;
import io.piotree.jmh.measure.Contender;
import io.piotree.jmh.store.Store;
import io.piotree.jmh.store.StoreConfig;
import io.piotree.jmh.store.StoreFactory;
import io.piotree.jmh.system.Scratch;
import io.piotree.jmh.workload.Client;
import io.piotree.jmh.workload.Dataset;
import io.piotree.jmh.workload.Versions;
import io.piotree.jmh.workload.WrongAnswerException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One store under test, in a directory of its own that goes when it is closed, and what it should hold. */
final class Subject implements AutoCloseable {
    private static final int SAMPLE = 1000;

    private final StoreFactory factory;
    private final Dataset data;
    private final Versions versions;
    private final Scratch scratch;
    private final @Nullable Reclaims reclaims;
    private @Nullable Store store;

    Subject(StoreFactory factory, Path parent, Dataset data, StoreConfig config) {
        this.factory = factory;
        this.data = data;
        versions = new Versions(data);
        scratch = new Scratch(parent, factory.label());
        store = factory.open(scratch.path(), config);
        reclaims = config.hasBudget() ? null : new Reclaims(() -> store().warm());
    }

    String label() {
        return factory.label();
    }

    Dataset data() {
        return data;
    }

    Path directory() {
        return scratch.path();
    }

    Store store() {
        return requireNonNull(store, "the store is closed");
    }

    Client client() {
        return new Client(store(), data, versions);
    }

    /** Earlier clients cannot be used after this. */
    void reopen(StoreConfig config) {
        closeStore();
        store = factory.open(scratch.path(), config);
    }

    void closeStore() {
        Store open = store;
        store = null;
        if (open != null) {
            open.close();
        }
    }

    /** Checks a row that only wrote: reads entries from all over the store, overwritten ones for choice. */
    void checkSample() {
        Client client = client();
        int stride = Math.max(1, data.entries() / SAMPLE);
        for (int start = 0; start <= data.entries() - stride; start += stride) {
            int rank = start;
            while (rank < start + stride - 1 && versions.of(rank) == 0) {
                rank++;
            }
            client.get(rank);
        }
    }

    /** Checks that the closed store in a directory holds just what this one should. Returns the count. */
    int checkCopy(Path copy, StoreConfig config) {
        try (Store opened = factory.open(copy, config)) {
            return new Client(opened, data, versions).scanAll();
        }
    }

    /** The same work. Where the store has no budget, each of its turns is taken with the data in memory. */
    Contender whenWarm(Contender work) {
        Reclaims guard = reclaims;
        return guard == null ? work : nanos -> guard.undisturbed(() -> work.runFor(nanos));
    }

    /** Runs work on this store, and names the store in a wrong answer. */
    <T> T blamed(Row row, Supplier<T> work) {
        try {
            return work.get();
        } catch (WrongAnswerException e) {
            WrongAnswerException named = new WrongAnswerException(label() + ", row " + row + ": " + e.getMessage());
            named.initCause(e);
            throw named;
        }
    }

    @Override
    public void close() {
        try (scratch) {
            closeStore();
        }
    }
}
