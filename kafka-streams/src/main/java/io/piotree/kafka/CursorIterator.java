package io.piotree.kafka;

import io.piotree.Cursor;
import io.piotree.StoreException;
import java.util.NoSuchElementException;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;

/** Kafka's iterator over a cursor, which it reads one entry ahead. Closing the store ends the cursor, and so this. */
final class CursorIterator implements KafkaInternals.StoreIterator {
    private final Cursor cursor;
    private final UnaryOperator<RuntimeException> translate;

    // All guarded by this, since a query's iterator may be closed by a thread other than its reader.
    private @Nullable KeyValue<Bytes, byte[]> next;
    private boolean onUnreadEntry;
    private boolean exhausted;
    private boolean closed;
    private Runnable whenClosed = () -> {};

    CursorIterator(Cursor cursor, UnaryOperator<RuntimeException> translate) {
        this.cursor = cursor;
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
        if (onUnreadEntry || cursor.next()) {
            onUnreadEntry = true;
            next = KeyValue.pair(Bytes.wrap(cursor.key()), cursor.value());
            onUnreadEntry = false;
        } else {
            // An iterator that is read to its end and never closed then holds no space back.
            exhausted = true;
            cursor.close();
        }
    }

    @Override
    public synchronized KeyValue<Bytes, byte[]> next() {
        KeyValue<Bytes, byte[]> entry = peek();
        next = null;
        return entry;
    }

    @Override
    public synchronized Bytes peekNextKey() {
        return peek().key;
    }

    private KeyValue<Bytes, byte[]> peek() {
        KeyValue<Bytes, byte[]> entry = hasNext() ? next : null;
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
            cursor.close();
            whenClosed.run();
        }
    }
}
