package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.config.Settings;
import io.piotree.engine.write.Operations;
import io.piotree.engine.write.RecordBuilder;
import io.piotree.entry.Bounds;
import io.piotree.entry.Tag;
import io.piotree.opq.QueuedRanges;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes, in any trees of one store, that {@link PioStore#write} applies in order and as one. It copies what it is
 * given, and can be written more than once. A time to live starts when it is written.
 */
public final class WriteBatch {
    private final List<Consumer<RecordBuilder>> writes = new ArrayList<>();
    private @Nullable Engine engine;
    private long bytes;

    public WriteBatch() {}

    public WriteBatch put(PioTree tree, byte[] key, byte[] value) {
        return put(tree, key, value, Operations.OF_THE_TREE);
    }

    /** As {@link PioTree#put(byte[], byte[], Duration)}. */
    public WriteBatch put(PioTree tree, byte[] key, byte[] value, Duration timeToLive) {
        return put(tree, key, value, Limits.timeToLive(timeToLive));
    }

    /** As {@link PioTree#merge}. */
    public WriteBatch merge(PioTree tree, byte[] key, byte[] operand) {
        return merge(tree, key, operand, Operations.OF_THE_TREE);
    }

    /** The same, with the time to live for a key that is absent. */
    public WriteBatch merge(PioTree tree, byte[] key, byte[] operand, Duration timeToLive) {
        return merge(tree, key, operand, Limits.timeToLive(timeToLive));
    }

    public WriteBatch delete(PioTree tree, byte[] key) {
        Operation delete = Operation.delete(tree.id, Limits.key(key).clone());
        return add(tree, Settings.batchBytes(delete), record -> record.add(delete));
    }

    /** Removes every key in the range, with those that the batch has written so far. */
    public WriteBatch deleteRange(PioTree tree, KeyRange range) {
        Bounds keys = range.bounds(false);
        return add(tree, QueuedRanges.bytesOf(keys), record -> record.deleteRange(tree.id, keys));
    }

    /**
     * What the batch counts for against {@link PioStore#maxBatchBytes}: each operation's key and value plus 10 bytes,
     * where a value over 8 KiB counts as 12. An expiry adds 7, a merge about 10, and a range about 100.
     */
    public long sizeInBytes() {
        return bytes;
    }

    LogicalRedo recordFor(Engine target) {
        requireStore(target);
        RecordBuilder record = new RecordBuilder();
        writes.forEach(write -> write.accept(record));
        return record.build();
    }

    private WriteBatch put(PioTree tree, byte[] key, byte[] value, long timeToLive) {
        byte[] ownKey = Limits.key(key).clone();
        byte[] ownValue = Limits.value(value).clone();
        int tag = tree.engine.operations().expires(tree.id, timeToLive) ? Tag.BYTES : 0;
        return add(
                tree,
                Settings.batchBytes(key.length, value.length + tag),
                record -> record.add(tree.toPut(ownKey, ownValue, timeToLive)));
    }

    private WriteBatch merge(PioTree tree, byte[] key, byte[] operand, long timeToLive) {
        Operation merge = tree.toMerge(Limits.key(key).clone(), operand, timeToLive);
        return add(tree, Settings.batchBytes(merge), record -> record.add(merge));
    }

    private WriteBatch add(PioTree tree, long size, Consumer<RecordBuilder> write) {
        requireStore(tree.engine);
        engine = tree.engine;
        writes.add(write);
        bytes += size;
        return this;
    }

    private void requireStore(Engine other) {
        if (engine != null && engine != other) {
            throw new IllegalArgumentException("the batch holds writes for another store");
        }
    }
}
