package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.write.BulkLoad;
import io.piotree.engine.write.Operations;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Puts any number of sorted entries into a tree, and logs nothing. They take effect together, at {@link #commit};
 * closing the loader before that, or a crash, leaves the tree as it was.
 *
 * <p>An empty tree takes the full leaves that the loader has written. Into any other they are merged, as a batch over
 * {@link PioStore#maxBatchBytes} is.
 */
public final class BulkLoader implements AutoCloseable {
    private final Engine engine;
    private final BulkLoad load;
    private byte @Nullable [] lastKey;
    private long count;
    private boolean closed;

    BulkLoader(Engine engine, BulkLoad load) {
        this.engine = engine;
        this.load = load;
    }

    /**
     * Adds an entry. A {@link StoreException} closes the loader.
     *
     * @throws IllegalArgumentException if the key is not above the last, or over its limit, or the value is over its
     *     own; the loader goes on without the entry
     */
    public void add(byte[] key, byte[] value) {
        add(key, value, Operations.OF_THE_TREE);
    }

    /** The same, with a time to live that starts now. */
    public void add(byte[] key, byte[] value, Duration timeToLive) {
        add(key, value, Limits.timeToLive(timeToLive));
    }

    private void add(byte[] key, byte[] value, long timeToLive) {
        checkOpen();
        Limits.key(key);
        Limits.value(value);
        if (lastKey != null && Arrays.compareUnsigned(key, lastKey) <= 0) {
            throw new IllegalArgumentException(
                    "a bulk load needs ascending keys, and key " + (count + 1) + " is not above the one before it");
        }
        try {
            load.add(key, value, timeToLive);
        } catch (IOException e) {
            close();
            throw Failures.of(engine, e);
        }
        lastKey = key.clone();
        count++;
    }

    /** Makes the entries visible and durable, whatever the store's durability, and closes the loader. */
    public void commit() {
        checkOpen();
        try {
            Failures.run(engine, load::commit);
        } finally {
            close();
        }
    }

    /** Does nothing if it is closed already. */
    @Override
    public void close() {
        closed = true;
        load.close();
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the bulk loader is closed");
        }
    }
}
