package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.Engine;
import io.piotree.engine.read.Estimate;
import io.piotree.engine.read.PinnedView;
import io.piotree.engine.read.Scan;
import io.piotree.entry.Bounds;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads one tree: as it is now if this is a {@link PioTree}, or else as it was in a {@link Snapshot}. */
public sealed class TreeView permits PioTree {
    final Engine engine;
    final int id;
    private final String name;
    private final @Nullable PinnedView snapshot;

    TreeView(Engine engine, int id, String name, @Nullable PinnedView snapshot) {
        this.engine = engine;
        this.id = id;
        this.name = name;
        this.snapshot = snapshot;
    }

    public final String name() {
        return name;
    }

    /** Those that the tree has, or had in the snapshot. */
    public TreeOptions options() {
        return TreeOptions.of((snapshot == null
                        ? engine.trees().catalogue()
                        : snapshot.version().catalogue())
                .tree(id)
                .rules());
    }

    /**
     * The key's value, or null if it is absent, as one that has expired or is over the limit is.
     *
     * @throws MergeException if it has operands that cannot be merged
     */
    public final byte @Nullable [] get(byte[] key) {
        try {
            return engine.reads().get(snapshot, id, requireNonNull(key, "key"));
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /**
     * The keys' values at one moment, in the keys' order, with null for each that is absent. Their reads are in flight
     * together, so this is several times faster than a loop of {@link #get} when they are not cached.
     */
    public final List<byte @Nullable []> getAll(List<byte[]> keys) {
        return Failures.call(engine, () -> engine.reads().getAll(snapshot, id, Limits.soughtKeys(keys)));
    }

    /**
     * As {@link #get}, without waiting. The lookups that any threads have pending are read in shared batches, so many
     * of these at once come near the rate of {@link #getAll}. The answer has every write that returned before the call.
     *
     * <p>While 4,096 keys are pending in the store, the call does its own lookup before it returns. A failure to read
     * completes the future exceptionally; misuse is thrown. Callbacks never run on a thread that does I/O. One that
     * blocks delays the others by some milliseconds, so give those an executor of your own.
     */
    public final CompletableFuture<byte @Nullable []> getAsync(byte[] key) {
        return getAsync(new byte[][] {requireNonNull(key, "key").clone()}, values -> values.get(0));
    }

    /** As {@link #getAll}, in the way of {@link #getAsync}. */
    public final CompletableFuture<List<byte @Nullable []>> getAllAsync(List<byte[]> keys) {
        byte[][] copies = Limits.soughtKeys(keys);
        Arrays.setAll(copies, i -> copies[i].clone());
        return getAsync(copies, values -> values);
    }

    /** The entry with the least key, or null if the tree is empty. */
    public final Map.@Nullable Entry<byte[], byte[]> first() {
        return firstOf(KeyRange.all().bounds(false));
    }

    /** The entry with the greatest key, or null if the tree is empty. */
    public final Map.@Nullable Entry<byte[], byte[]> last() {
        return firstOf(KeyRange.all().bounds(true));
    }

    /** The entry with the greatest key at or below this one, or null if there is none. */
    public final Map.@Nullable Entry<byte[], byte[]> floor(byte[] key) {
        return firstOf(KeyRange.all().bounds(true).startingAt(requireNonNull(key, "key")));
    }

    /** The entry with the least key at or above this one, or null if there is none. */
    public final Map.@Nullable Entry<byte[], byte[]> ceiling(byte[] key) {
        return firstOf(KeyRange.from(key).bounds(false));
    }

    /**
     * About how many entries the range holds. However long it is, this reads at most 50 nodes of each level and looks
     * up 513 keys, besides walking the range's part of the OPQ in memory. A range within those is counted exactly.
     * For a longer one the error is usually a few percent of what it held before the writes that are still queued,
     * and more where the entries' sizes change along it.
     */
    public final long approximateCount(KeyRange range) {
        return estimate(range).count();
    }

    /** As {@link #approximateCount}, for the bytes of the keys and values. */
    public final long approximateSize(KeyRange range) {
        return estimate(range).bytes();
    }

    /** A cursor over the range, in ascending order. */
    public final Cursor scan(KeyRange range) {
        return scan(range.bounds(false));
    }

    /**
     * The first entries of each range at one moment, in the ranges' order. It is to {@link #scan} what {@link #getAll}
     * is to {@link #get}: the reads with which the scans start are in flight together, so it suits many short ranges.
     *
     * @param limit the most entries for one range, which is positive
     */
    public final List<List<Map.Entry<byte[], byte[]>>> scanAll(List<KeyRange> ranges, int limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("a scan's limit must be positive, not " + limit);
        }
        List<Bounds> bounds = ranges.stream().map(range -> range.bounds(false)).toList();
        return Failures.call(engine, () -> engine.reads().scanAll(snapshot, id, bounds, limit));
    }

    /** A cursor over the same keys as {@link #scan}, in descending order. */
    public final Cursor scanDescending(KeyRange range) {
        return scan(range.bounds(true));
    }

    /**
     * The tree as a map of objects, which {@link PioTree#asMap} describes. That of a snapshot refuses writes with
     * {@link UnsupportedOperationException}.
     */
    public <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keyCodec, Codec<V> valueCodec) {
        return new SnapshotBytes(this).asMap(keyCodec, valueCodec, KeyRange.all());
    }

    Cursor scan(Bounds bounds) {
        return new Cursor(engine, Failures.call(engine, () -> engine.reads().scan(snapshot, id, bounds)));
    }

    private Map.@Nullable Entry<byte[], byte[]> firstOf(Bounds bounds) {
        try (Scan scan = engine.reads().probe(snapshot, id, bounds)) {
            return scan.next() ? Map.entry(scan.key(), scan.value()) : null;
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    private Estimate estimate(KeyRange range) {
        return Failures.call(engine, () -> engine.reads().estimate(snapshot, id, range.bounds(false)));
    }

    private <T extends @Nullable Object> CompletableFuture<T> getAsync(
            byte[][] keys, Function<List<byte @Nullable []>, T> result) {
        FutureAnswer<T> answer = new FutureAnswer<>(engine, result, new CompletableFuture<>());
        Failures.run(engine, () -> engine.reads().getAllAsync(snapshot, id, keys, answer));
        return answer.future();
    }

    @Override
    public final String toString() {
        return name;
    }
}
