package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.Engine;
import io.piotree.engine.write.Operations;
import io.piotree.engine.write.OptimisticTransaction;
import io.piotree.entry.Bounds;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes, in any trees of one store, that are serializable with all other transactions and writes. It reads
 * the store as it stood at {@link PioStore#begin}, with its own writes laid over that. It locks no key: {@link #commit}
 * fails if anything that it read has been written since. An absent key counts as read, and so does each gap that a
 * cursor has come past.
 *
 * <p>It may be of any size, and last for any number of other writes. What does not fit in an eighth of the memory
 * budget is kept in the data file. If it outlasts the store's list of recent writes, its commit reads again what it
 * read, and then fails only if that differs. One that is over {@link PioStore#maxBatchBytes} commits as such a batch
 * does.
 *
 * <p>One thread uses it at a time. Close it, since until then it keeps space as a {@link Snapshot} does.
 */
public final class Transaction implements AutoCloseable {
    private final Engine engine;
    private final OptimisticTransaction attempt;

    Transaction(Engine engine) {
        this.engine = engine;
        this.attempt = Failures.call(engine, engine::begin);
    }

    /** The key's value, or null if it is absent. */
    public byte @Nullable [] get(PioTree tree, byte[] key) {
        try {
            return attempt.get(idOf(tree), requireNonNull(key, "key"));
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /** As {@link TreeView#getAll}. */
    public List<byte @Nullable []> getAll(PioTree tree, List<byte[]> keys) {
        return Failures.call(engine, () -> attempt.getAll(idOf(tree), Limits.soughtKeys(keys)));
    }

    /** An ascending cursor, which sees the writes that the transaction has made so far and no later one. */
    public Cursor scan(PioTree tree, KeyRange range) {
        return scan(tree, range.bounds(false));
    }

    /** A cursor over the same entries as {@link #scan}, in descending order. */
    public Cursor scanDescending(PioTree tree, KeyRange range) {
        return scan(tree, range.bounds(true));
    }

    /**
     * Sets the key's value. The arrays are copied.
     *
     * @throws IllegalArgumentException if the key or the value is over its limit
     * @throws DiskFullException if the device has no room; after either, the transaction goes on without this write
     */
    public void put(PioTree tree, byte[] key, byte[] value) {
        put(tree, key, value, Operations.OF_THE_TREE);
    }

    /** As {@link PioTree#put(byte[], byte[], Duration)}. The time starts now, and not at the commit. */
    public void put(PioTree tree, byte[] key, byte[] value, Duration timeToLive) {
        put(tree, key, value, Limits.timeToLive(timeToLive));
    }

    /** As {@link PioTree#merge}. The key counts as read only if the transaction goes on to read it. */
    public void merge(PioTree tree, byte[] key, byte[] operand) {
        merge(tree, key, operand, Operations.OF_THE_TREE);
    }

    /** The same, with the time to live for a key that is absent. */
    public void merge(PioTree tree, byte[] key, byte[] operand, Duration timeToLive) {
        merge(tree, key, operand, Limits.timeToLive(timeToLive));
    }

    /** Removes every key that the range has at the commit, but for those that the transaction writes later. */
    public void deleteRange(PioTree tree, KeyRange range) {
        Failures.run(engine, () -> attempt.deleteRange(idOf(tree), range.bounds(false)));
    }

    /**
     * The tree within this transaction, as a map that {@link PioTree#asMap} describes. It has one user at a time. An
     * iterator reads ahead, and all that counts as read.
     */
    public <K, V> ConcurrentNavigableMap<K, V> asMap(PioTree tree, Codec<K> keyCodec, Codec<V> valueCodec) {
        idOf(tree);
        return new TransactionBytes(this, tree).asMap(keyCodec, valueCodec, KeyRange.all());
    }

    /** Removes the key, if it is present. */
    public void delete(PioTree tree, byte[] key) {
        add(Operation.delete(idOf(tree), Limits.key(key).clone()));
    }

    /**
     * Applies the writes as {@link PioStore#write} would, and closes the transaction whether or not that succeeds. One
     * that only reads, or only writes, never conflicts.
     *
     * @throws ConflictException if something that it read has been written since it began
     */
    public void commit() {
        try (attempt) {
            if (!attempt.commit()) {
                throw new ConflictException();
            }
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /** Discards the writes, unless they are committed. Its cursors carry on. Does nothing if it is closed already. */
    @Override
    public void close() {
        attempt.close();
    }

    private void put(PioTree tree, byte[] key, byte[] value, long timeToLive) {
        add(engine.operations()
                .put(idOf(tree), Limits.key(key).clone(), Limits.value(value).clone(), timeToLive));
    }

    private void merge(PioTree tree, byte[] key, byte[] operand, long timeToLive) {
        idOf(tree);
        add(tree.toMerge(Limits.key(key).clone(), operand, timeToLive));
    }

    Cursor scan(PioTree tree, Bounds bounds) {
        return new Cursor(engine, Failures.call(engine, () -> attempt.scan(idOf(tree), bounds)));
    }

    private void add(Operation operation) {
        try {
            attempt.add(operation);
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    private int idOf(PioTree tree) {
        if (tree.engine != engine) {
            throw new IllegalArgumentException("the tree \"" + tree.name() + "\" belongs to another store");
        }
        return tree.id;
    }
}
