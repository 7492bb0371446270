package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.write.Operations;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A named, sorted map within a store, from keys of up to 64 KiB to values of up to 256 MiB. Either may be empty. Once
 * the tree is {@linkplain PioStore#dropTree dropped}, reads and writes through this handle throw {@link
 * IllegalStateException}.
 */
public final class PioTree extends TreeView {
    PioTree(Engine engine, int id, String name) {
        super(engine, id, name, null);
    }

    /**
     * Sets the key's value, with the tree's {@linkplain TreeOptions#withTimeToLive time to live} if it has one.
     *
     * @throws IllegalArgumentException if the key or the value is over its limit
     * @throws DiskFullException if the device has no room
     */
    public void put(byte[] key, byte[] value) {
        write(toPut(key, value, Operations.OF_THE_TREE));
    }

    /**
     * Sets the key's value for so long, by the store's {@linkplain StoreOptions#withClock clock}. After that no read
     * returns it, not even through a snapshot, and its space comes back by itself.
     *
     * @param timeToLive positive, and rounded up to milliseconds; {@code ChronoUnit.FOREVER.getDuration()} for none
     */
    public void put(byte[] key, byte[] value, Duration timeToLive) {
        write(toPut(key, value, Limits.timeToLive(timeToLive)));
    }

    /**
     * Has the tree's {@link Merger} combine the key's value with an operand. It reads nothing, and conflicts with
     * nothing. A key that is present keeps its expiry, and one that is absent gets the tree's time to live.
     *
     * @throws IllegalStateException if the tree has no merger
     * @throws MergeException if the key already has megabytes of operands that cannot be applied; this one is not taken
     * @throws IllegalArgumentException if the key or the operand is over its limit, or a built-in merger cannot take it
     */
    public void merge(byte[] key, byte[] operand) {
        write(toMerge(key, operand, Operations.OF_THE_TREE));
    }

    /** The same, with the time to live for a key that is absent. */
    public void merge(byte[] key, byte[] operand, Duration timeToLive) {
        write(toMerge(key, operand, Limits.timeToLive(timeToLive)));
    }

    /** Removes the key, if it is present. */
    public void delete(byte[] key) {
        write(Operation.delete(id, Limits.key(key)));
    }

    /** Sets the key's value unless it has one, as one step. Returns the value that it had, or null if it set it. */
    public byte @Nullable [] putIfAbsent(byte[] key, byte[] value) {
        Operation put = toPut(key, value, Operations.OF_THE_TREE);
        return update(key, old -> old == null ? put : null);
    }

    /**
     * Changes the key's value if it is the one expected, as one step, and returns whether it was.
     *
     * @param expected null if the key is to be absent
     * @param update null to remove the key
     */
    public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        Limits.key(key);
        Operation change = update == null ? Operation.delete(id, key) : toPut(key, update, Operations.OF_THE_TREE);
        return Arrays.equals(update(key, old -> Arrays.equals(old, expected) ? change : null), expected);
    }

    /**
     * Removes every key in the range, as one write with the store's durability, whose cost does not grow with their
     * number. Their space is freed in the background.
     */
    public void deleteRange(KeyRange range) {
        Failures.run(engine, () -> engine.deleteRange(id, range.bounds(false)));
    }

    /**
     * The tree as a map of objects. It holds nothing itself: each call reads or writes the tree, with the store's
     * durability, and can throw what the tree does. Keys sort as their encodings do, and the map's comparator agrees.
     *
     * <ul>
     *   <li>Keys and values are never null. A key that the codec refuses, or that is over the limit, cannot be written
     *       and is absent when looked up. A key or value of the wrong class gets {@link ClassCastException}.
     *   <li>Each call on one key is atomic. So is {@code clear}, on any view: it is {@link #deleteRange}. Other calls
     *       on many keys are not. The function given to {@code compute} or {@code merge} may be applied more than once.
     *       Callers that fight over a key take turns.
     *   <li>Two values match if they are equal or have the same encoding, so arrays match by their contents.
     *   <li>{@code put} and {@code remove} read the old value in order to return it. {@code putAll} does not read,
     *       and writes in batches of up to {@link PioStore#maxBatchBytes}.
     *   <li>{@code size} reads every key in its range.
     *   <li>Iterators are weakly consistent: they give each key at most once, in order, and give every key that is
     *       present throughout. They read ahead by up to 4,096 entries or about 1 MiB, and hold nothing of the store's
     *       between calls, so they need no closing.
     *   <li>{@code setValue} writes to the tree on the entries of {@code entrySet}, and is not supported on others.
     * </ul>
     */
    @Override
    public <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keyCodec, Codec<V> valueCodec) {
        return new TreeBytes(this).asMap(keyCodec, valueCodec, KeyRange.all());
    }

    /** Starts to take entries in ascending order, which is much faster than putting them. */
    public BulkLoader bulkLoader() {
        return Failures.call(engine, () -> new BulkLoader(engine, engine.bulkLoad(id)));
    }

    private byte @Nullable [] update(byte[] key, Function<byte @Nullable [], @Nullable Operation> change) {
        try {
            return engine.update(id, key, change);
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    Operation toPut(byte[] key, byte[] value, long timeToLive) {
        return engine.operations().put(id, Limits.key(key), Limits.value(value), timeToLive);
    }

    Operation toMerge(byte[] key, byte[] operand, long timeToLive) {
        try {
            return engine.operations().merge(id, Limits.key(key), Limits.value(operand), timeToLive);
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    private void write(Operation operation) {
        write(List.of(operation));
    }

    void write(List<Operation> operations) {
        try {
            engine.write(LogicalRedo.of(operations));
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }
}
