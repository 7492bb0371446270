package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.config.Settings;
import io.piotree.recovery.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Puts and deletes, in any trees of one store, that {@link PioStore#write} applies in order and as one. It copies what
 * it is given, and can be written more than once.
 */
public final class WriteBatch {
    private final List<Operation> operations = new ArrayList<>();
    private @Nullable Engine engine;
    private long bytes;

    public WriteBatch() {}

    public WriteBatch put(PioTree tree, byte[] key, byte[] value) {
        return add(
                tree,
                Operation.put(
                        tree.id, Limits.key(key).clone(), Limits.value(value).clone()));
    }

    public WriteBatch delete(PioTree tree, byte[] key) {
        return add(tree, Operation.delete(tree.id, Limits.key(key).clone()));
    }

    /**
     * What the batch counts for against {@link PioStore#maxBatchBytes}: each operation's key and value plus 10 bytes,
     * where a value over 8 KiB counts as 12.
     */
    public long sizeInBytes() {
        return bytes;
    }

    List<Operation> operationsFor(Engine target) {
        requireStore(target);
        return List.copyOf(operations);
    }

    private WriteBatch add(PioTree tree, Operation operation) {
        requireStore(tree.engine);
        engine = tree.engine;
        operations.add(operation);
        bytes += Settings.batchBytes(operation.key().length, operation.value().length);
        return this;
    }

    private void requireStore(Engine other) {
        if (engine != null && engine != other) {
            throw new IllegalArgumentException("the batch holds writes for another store");
        }
    }
}
