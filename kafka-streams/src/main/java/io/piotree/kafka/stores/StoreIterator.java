package io.piotree.kafka.stores;

import io.piotree.StoreException;
import io.piotree.kafka.state.Walk;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.apache.kafka.streams.state.internals.ManagedKeyValueIterator;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's iterator over a walk, which it reads one entry ahead. Closing the store ends the walk, and so this. Kafka
 * casts a range query's result to its internal interface when it uses a plain store as a timestamped one.
 */
class StoreIterator<K> implements ManagedKeyValueIterator<K, byte[]> {
    /** The same, over the windows of one key. */
    static final class OfTimes extends StoreIterator<Long> implements WindowStoreIterator<byte[]> {
        OfTimes(Walk walk, Function<byte[], Long> keyOf, UnaryOperator<RuntimeException> translate) {
            super(walk, keyOf, translate);
        }
    }

    private final Walk walk;
    private final Function<byte[], K> keyOf;
    private final UnaryOperator<RuntimeException> translate;

    // All guarded by this, since a query's iterator may be closed by a thread other than its reader.
    private @Nullable KeyValue<K, byte[]> next;
    private boolean onUnreadEntry;
    private boolean exhausted;
    private boolean closed;
    private Runnable whenClosed = () -> {};

    StoreIterator(Walk walk, Function<byte[], K> keyOf, UnaryOperator<RuntimeException> translate) {
        this.walk = walk;
        this.keyOf = keyOf;
        this.translate = translate;
    }

    @Override
    public synchronized boolean hasNext() {
        if (closed) {
            throw new InvalidStateStoreException("The iterator has been closed");
        }
        if (next == null && !exhausted) {
            try {
                advance();
            } catch (StoreException | IllegalStateException e) {
                throw translate.apply(e);
            }
        }
        return next != null;
    }

    private void advance() {
        // Reading a large value can fail, and a caller that tries again must not skip its entry.
        if (onUnreadEntry || walk.next()) {
            onUnreadEntry = true;
            next = KeyValue.pair(keyOf.apply(walk.key()), walk.value());
            onUnreadEntry = false;
        } else {
            // An iterator that is read to its end and never closed then holds no space back.
            exhausted = true;
            walk.close();
        }
    }

    @Override
    public synchronized KeyValue<K, byte[]> next() {
        KeyValue<K, byte[]> entry = peek();
        next = null;
        return entry;
    }

    @Override
    public synchronized K peekNextKey() {
        return peek().key;
    }

    private KeyValue<K, byte[]> peek() {
        KeyValue<K, byte[]> entry = hasNext() ? next : null;
        if (entry == null) {
            throw new NoSuchElementException();
        }
        return entry;
    }

    @Override
    public synchronized void onClose(Runnable action) {
        whenClosed = action;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            walk.close();
            whenClosed.run();
        }
    }
}
