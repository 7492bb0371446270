package io.piotree.engine.read;

import io.piotree.engine.memory.CursorMemory;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Stride;
import io.piotree.entry.Tag;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.Shape;
import io.piotree.tree.node.UnmergedException;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A cursor's walk over one version: the OPQ merged with prange, without the deletes or what has expired. One user at a
 * time.
 */
public final class Scan implements AutoCloseable {
    /** Takes a row of deletes, and the keys that they span. */
    interface DeadRanges {
        void report(Bounds keys, int deletes);
    }

    /** Opens what is to be merged, for a walk over these bounds, which are not empty. */
    interface Opener {
        EntryCursor open(Version version, Bounds bounds) throws IOException;
    }

    /** Looking for a stride costs as much as a few steps, so a scan that is short, or merges much, seldom does. */
    private static final int STEPS_BETWEEN_STRIDES = 4;

    private static final class Sources {
        final EntryCursor entries;

        @Nullable
        Entry current;

        /** Where the next {@link #strideLeft} entries come from. */
        EntryCursor stride;

        int strideLeft;
        int stepsToStride = STEPS_BETWEEN_STRIDES;

        Sources(EntryCursor entries) {
            this.entries = entries;
            this.stride = entries;
        }
    }

    private final PinnedView reader;
    private final Resolver resolver;
    private final Bounds bounds;
    private final Opener opener;
    private final DeadRanges deadRanges;

    // Dropped at the end, and by whoever ends the reader, so that the version's memory can go.
    private final AtomicReference<@Nullable Sources> sources = new AtomicReference<>();
    private @Nullable IOException failure;

    Scan(PinnedView reader, CursorMemory memory, Resolver resolver, Bounds bounds, Opener opener, DeadRanges deadRanges)
            throws IOException {
        this.reader = reader;
        this.resolver = resolver;
        this.bounds = bounds;
        this.opener = opener;
        this.deadRanges = deadRanges;
        reader.whenEnded(releasing(sources, memory));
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
        sources.set(walk.isEmpty() ? null : new Sources(open(version, walk)));
        try {
            reader.check();
        } catch (RuntimeException ended) {
            // Its end may have dropped the sources before these were set.
            dropSources();
            throw ended;
        }
    }

    private EntryCursor open(Version version, Bounds walk) throws IOException {
        try {
            return opener.open(version, walk);
        } catch (IOException e) {
            reader.checkRead();
            throw e;
        }
    }

    public boolean next() throws IOException {
        Sources open = openSources();
        Entry taken = null;
        if (open != null && open.strideLeft > 0) {
            // It reads nothing from the disk, and shows each entry in the view that is current already.
            open.strideLeft--;
            taken = open.stride.next();
            if (taken != null && (taken.isPlain() || (!taken.isOperands() && resolver.isLive(taken)))) {
                return true;
            }
        }
        return step(open, taken);
    }

    /** Takes the next entry if that has been taken already. */
    private boolean step(@Nullable Sources open, @Nullable Entry taken) throws IOException {
        Entry entry;
        try {
            if (failure != null) {
                throw failure;
            }
            entry = open == null ? null : nextPut(open, taken);
        } catch (IOException e) {
            // The walk cannot go on: that would skip what could not be read.
            failure = e;
            dropSources();
            reader.checkRead();
            throw e;
        } catch (RuntimeException | Error e) {
            failure = new IOException("the cursor has failed: " + e, e);
            dropSources();
            throw e;
        }
        reader.checkRead();
        if (entry == null) {
            dropSources();
        } else if (open != null && open.current != entry) {
            open.current = entry;
        }
        return entry != null;
    }

    private @Nullable Entry nextPut(Sources open, @Nullable Entry taken) throws IOException {
        open.strideLeft = 0;
        Entry entry = taken != null ? taken : open.entries.next();
        if (entry != null && !entry.isPlain() && !resolver.isLive(entry)) {
            entry = skipDeletes(entry, open.entries);
        }
        if (entry != null && --open.stepsToStride == 0) {
            Stride stride = open.entries.stride(null);
            if (stride != null) {
                open.stride = stride.cursor();
                open.strideLeft = stride.entries();
            }
            open.stepsToStride = open.strideLeft > STEPS_BETWEEN_STRIDES ? 1 : STEPS_BETWEEN_STRIDES;
        }
        return entry;
    }

    /** Copies of the next entries, up to so many. */
    List<Map.Entry<byte[], byte[]>> take(int limit) throws IOException {
        List<Map.Entry<byte[], byte[]>> entries = new ArrayList<>();
        while (entries.size() < limit && next()) {
            entries.add(Map.entry(key(), value()));
        }
        return entries;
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
        if (!entry.isPlain()) {
            byte[] merged = entry.holds() == Tag.Holds.VALUE ? null : value();
            int length = merged == null ? resolver.values().lengthOf(entry) : merged.length;
            if (length <= into.length) {
                System.arraycopy(merged == null ? value() : merged, 0, into, 0, length);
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
            if (entry.isPlain()) {
                return entry.value();
            }
            byte[] value = otherValue(entry);
            reader.checkRead();
            return value;
        } catch (IOException e) {
            reader.checkRead();
            throw e;
        } finally {
            Reference.reachabilityFence(reader);
        }
    }

    /** In milliseconds, or {@link Tag#NEVER}. */
    public long expiry() throws IOException {
        return resolver.expiryOf(entry());
    }

    /** The entry, standing alone and with its value in it, even if its operands cannot be merged. */
    public Entry whole() throws IOException {
        try {
            return Entry.of(Tag.put(0, key(), value(), expiry()));
        } catch (UnmergedException e) {
            return Entry.of(e.history().toOperation(0, key()));
        }
    }

    private byte[] otherValue(Entry entry) throws IOException {
        Sources open = sources.get();
        if (open == null
                || !entry.isOutside()
                || entry.holds() != Tag.Holds.VALUE
                || !(open.entries instanceof ValuesAhead ahead)) {
            return resolver.valueOf(entry);
        }
        open.current = entry.copy();
        return ahead.read(resolver.values().of(entry));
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

    private static Runnable releasing(AtomicReference<@Nullable Sources> sources, CursorMemory memory) {
        return () -> {
            sources.set(null);
            memory.close();
        };
    }

    /** Null once the reader has ended, so what is in memory needs no other check. */
    private @Nullable Sources openSources() {
        try {
            return sources.get();
        } finally {
            Reference.reachabilityFence(reader);
        }
    }

    private void dropSources() {
        Sources open = sources.getAndSet(null);
        if (open != null) {
            open.entries.close();
        }
    }

    private Entry entry() throws IOException {
        Sources open = openSources();
        Entry current = open == null ? null : open.current;
        if (current == null) {
            reader.check();
            throw new IllegalStateException("the cursor is not on an entry: next() must return true first");
        }
        return current;
    }

    private @Nullable Entry skipDeletes(Entry first, EntryCursor entries) throws IOException {
        byte[] start = first.key();
        int deletes = 1;
        Entry entry;
        while ((entry = entries.next()) != null && !resolver.isLive(entry)) {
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
