package io.piotree.tool;

import static java.util.Objects.requireNonNull;

import io.piotree.BulkLoader;
import io.piotree.Durability;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import io.piotree.TreeOptions;
import io.piotree.WriteBatch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Fills a staged store with one bulk load for each tree. Its clock stands at 0 meanwhile, so that expiries are exact.
 */
final class NewStore implements Destination, AutoCloseable {
    private final Staging staging;
    private final StoreOptions options;
    final PioStore store;
    private final Set<String> trees = new HashSet<>();
    /** Also read for progress, by another thread. */
    private final AtomicLong entries = new AtomicLong();

    private InstantSource clock = InstantSource.system();
    private @Nullable PioTree tree;
    private @Nullable BulkLoader loader;
    private byte @Nullable [] lastUnmerged;

    /** Those of that key. One by one, it would come to refuse them. */
    private WriteBatch operands = new WriteBatch();

    NewStore(Staging staging, KeyOption key) throws IOException {
        this.staging = staging;
        this.options = key.addTo(StoreCommand.OPTIONS);
        this.store = PioStore.open(
                staging.path(),
                options.withDurability(Durability.DEFERRED).withClock(InstantSource.fixed(Instant.EPOCH)));
    }

    @Override
    public void tree(String name) {
        if (!trees.add(name)) {
            throw new IllegalArgumentException("the tree " + Notation.name(name) + " comes twice");
        }
        endTree();
        tree = store.tree(name);
        loader = tree.bulkLoader();
        lastUnmerged = null;
    }

    @Override
    public void clock(Instant time) {
        clock = InstantSource.fixed(time);
    }

    @Override
    public void options(TreeOptions options) {
        store.tree(requireNonNull(tree).name(), options);
    }

    @Override
    public void entry(byte[] key, byte[] value, Optional<Instant> expiry) {
        requireNonNull(loader).add(key, value, lifeUntil(expiry));
        entries.incrementAndGet();
    }

    @Override
    public void base(byte[] key, byte[] value, Optional<Instant> expiry) {
        requireNonNull(tree).put(key, value, lifeUntil(expiry));
    }

    @Override
    public void operand(byte[] key, byte[] operand, Optional<Instant> expiry) {
        if (requireNonNull(tree).options().merger().isEmpty()) {
            // It had one once, and the operands wait for another.
            options(tree.options().withMerger(MergerName.OWN.options(0).merger().orElseThrow()));
        }
        if (!Arrays.equals(key, lastUnmerged)) {
            writeOperands();
            entries.incrementAndGet();
            lastUnmerged = key;
        }
        operands.merge(tree, key, operand, lifeUntil(expiry));
    }

    private static Duration lifeUntil(Optional<Instant> expiry) {
        return expiry.map(time -> Duration.ofMillis(time.toEpochMilli())).orElse(ChronoUnit.FOREVER.getDuration());
    }

    long entries() {
        return entries.get();
    }

    String summary() {
        return Words.entries(entries()) + " in " + Words.trees(trees.size());
    }

    void publish() throws IOException {
        endTree();
        store.close();
        try (PioStore timed = PioStore.open(staging.path(), options.withClock(clock))) {
            // It stores the time that it has last read.
            var unused = timed.statistics().ownTime();
        }
        staging.publish();
    }

    @Override
    public void close() {
        try (store) {
            if (loader != null) {
                loader.close();
            }
        }
    }

    private void writeOperands() {
        store.write(operands);
        operands = new WriteBatch();
    }

    void endTree() {
        writeOperands();
        if (loader != null) {
            loader.commit();
            loader = null;
        }
    }
}
