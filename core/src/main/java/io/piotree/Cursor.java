package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.Engine;
import io.piotree.engine.read.Scan;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/**
 * Walks a range of a tree as it stood when the cursor was made, whatever is written later. It starts before the first
 * entry. Until it is closed, or found unreachable, it keeps the space of that version from being reused.
 */
public final class Cursor implements AutoCloseable {
    private final Engine engine;
    private final Scan scan;

    Cursor(Engine engine, Scan scan) {
        this.engine = engine;
        this.scan = scan;
    }

    /**
     * Moves to the next entry, and returns false if there is none. After a {@link StoreException} it goes on only
     * from a {@link #seek}.
     */
    public boolean next() {
        try {
            return scan.next();
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /**
     * Moves, forward or back within its range, to just before this key. {@link #next} then gives the first entry at or
     * above the key; or in a descending cursor, at or below it.
     */
    public void seek(byte[] key) {
        try {
            scan.seek(requireNonNull(key, "key").clone());
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /**
     * A copy of the entry's key.
     *
     * @throws IllegalStateException unless the last {@link #next} returned true
     */
    public byte[] key() {
        try {
            return scan.key();
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /**
     * A copy of the entry's value. A large one is read only now, and operands are merged only now.
     *
     * @throws IllegalStateException unless the last {@link #next} returned true
     */
    public byte[] value() {
        try {
            return scan.value();
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /**
     * Copies the entry's key to the start of an array, which spares making one for each entry.
     *
     * @return the key's length. If that is more than the array's, nothing was copied.
     * @throws IllegalStateException unless the last {@link #next} returned true
     */
    public int key(byte[] into) {
        try {
            return scan.key(into);
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /** As {@link #key(byte[])}, for the entry's value. */
    public int value(byte[] into) {
        try {
            return scan.value(into);
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /**
     * When the entry expires, if it does.
     *
     * @throws IllegalStateException unless the last {@link #next} returned true
     */
    public Optional<Instant> expiry() {
        return Limits.instantOf(expiryMillis());
    }

    long expiryMillis() {
        try {
            return scan.expiry();
        } catch (IOException e) {
            throw Failures.of(engine, e);
        }
    }

    /** Does nothing if it is closed already. */
    @Override
    public void close() {
        scan.close();
    }
}
