package io.piotree.engine.read;

import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.Shape;
import io.piotree.tree.node.ValueReader;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A cursor's walk over one version: the OPQ merged with prange, without the deletes. One user at a time. */
public final class Scan implements AutoCloseable {
    /** Takes a row of deletes, and the keys that they span. */
    interface DeadRanges {
        void report(Bounds keys, int deletes);
    }

    /** Opens what is to be merged, for a walk over these bounds, which are not empty. */
    interface Opener {
        EntryCursor open(Version version, Bounds bounds) throws IOException;
    }

    private static final class Sources {
        final EntryCursor entries;

        @Nullable
        Entry current;

        Sources(EntryCursor entries) {
            this.entries = entries;
        }
    }

    private final PinnedView reader;
    private final ValueReader values;
    private final Bounds bounds;
    private final Opener opener;
    private final DeadRanges deadRanges;

    // Dropped at the end, and by whoever ends the reader, so that the version's memory can go.
    private final AtomicReference<@Nullable Sources> sources = new AtomicReference<>();
    private @Nullable IOException failure;

    Scan(PinnedView reader, ValueReader values, Bounds bounds, Opener opener, DeadRanges deadRanges)
            throws IOException {
        this.reader = reader;
        this.values = values;
        this.bounds = bounds;
        this.opener = opener;
        this.deadRanges = deadRanges;
        reader.whenEnded(clearing(sources));
        start(bounds);
    }

    /** Starts again, within the bounds, so that the next entry is this key's or the first that comes after it. */
    public void seek(byte[] key) throws IOException {
        dropSources();
        failure = null;
        start(bounds.startingAt(key));
    }

    private void start(Bounds walk) throws IOException {
        Version version = reader.version();
        sources.set(walk.isEmpty() ? null : new Sources(opener.open(version, walk)));
    }

    public boolean next() throws IOException {
        Sources open = sources.get();
        Entry entry;
        try {
            if (failure != null) {
                throw failure;
            }
            entry = open == null ? null : open.entries.next();
            if (open != null && entry != null && entry.kind() == Kind.DELETE) {
                entry = skipDeletes(entry, open.entries);
            }
        } catch (IOException e) {
            // The walk cannot go on: that would skip what could not be read.
            failure = e;
            dropSources();
            reader.check();
            throw e;
        } catch (RuntimeException | Error e) {
            failure = new IOException("the cursor has failed: " + e, e);
            dropSources();
            throw e;
        }
        reader.check();
        if (entry == null) {
            dropSources();
        } else if (open != null && open.current != entry) {
            open.current = entry;
        }
        return entry != null;
    }

    public byte[] key() throws IOException {
        return entry().key();
    }

    /** Copies the key if it fits, and returns its length. */
    public int key(byte[] into) throws IOException {
        Entry entry = entry();
        if (entry.keyLength() <= into.length) {
            entry.copyKey(into, 0);
        }
        return entry.keyLength();
    }

    /** Copies the value if it fits, and returns its length. */
    public int value(byte[] into) throws IOException {
        Entry entry = entry();
        if (entry.kind() == Kind.PUT_OUTSIDE) {
            int length = values.lengthOf(entry);
            if (length <= into.length) {
                System.arraycopy(value(), 0, into, 0, length);
            }
            return length;
        }
        if (entry.valueLength() <= into.length) {
            entry.copyValue(into, 0);
        }
        return entry.valueLength();
    }

    public byte[] value() throws IOException {
        Entry entry = entry();
        try {
            return entry.kind() == Kind.PUT_OUTSIDE ? outsideValue(entry) : entry.value();
        } catch (IOException e) {
            reader.check();
            throw e;
        } finally {
            Reference.reachabilityFence(reader);
        }
    }

    private byte[] outsideValue(Entry entry) throws IOException {
        Sources open = sources.get();
        if (open == null || !(open.entries instanceof ValuesAhead ahead)) {
            return values.valueOf(entry);
        }
        OutsideValue value = values.of(entry);
        EntryList copy = new EntryList();
        copy.add(entry);
        open.current = copy.cursor(0, 1).next();
        return ahead.read(value);
    }

    @Override
    public void close() {
        dropSources();
        reader.close();
    }

    /** As {@link PinnedView#whenEnded}. */
    public void whenEnded(Runnable action) {
        reader.whenEnded(action);
    }

    private static Runnable clearing(AtomicReference<@Nullable Sources> sources) {
        return () -> sources.set(null);
    }

    private void dropSources() {
        Sources open = sources.getAndSet(null);
        if (open != null) {
            open.entries.close();
        }
    }

    private Entry entry() throws IOException {
        Sources open = sources.get();
        reader.check();
        if (open == null || open.current == null) {
            throw new IllegalStateException("the cursor is not on an entry: next() must return true first");
        }
        return open.current;
    }

    private @Nullable Entry skipDeletes(Entry first, EntryCursor entries) throws IOException {
        byte[] start = first.key();
        int deletes = 1;
        Entry entry;
        while ((entry = entries.next()) != null && entry.kind() == Kind.DELETE) {
            deletes++;
        }
        Bounds rest = bounds.startingAt(start);
        deadRanges.report(entry == null ? rest : rest.endingAt(entry.key()), deletes);
        return entry;
    }

    /** Without the flush, a tree used as a queue would slow as the OPQ filled. */
    static boolean isWorthAFlush(int deletes) {
        return deletes >= Shape.MANY_DELETES;
    }
}
