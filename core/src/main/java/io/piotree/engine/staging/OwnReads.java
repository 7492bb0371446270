package io.piotree.engine.staging;

import io.piotree.engine.commit.KeyRanges;
import io.piotree.engine.commit.ReadSet;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.memory.Reservation;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import io.piotree.storage.Allocation;
import io.piotree.storage.Counter;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.OutOfRoomException;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.WriteStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a transaction has looked at, however many. The latest are in memory, and the others on the disk, a
 * memory's worth at a time. One user at a time, though any thread may close a walk.
 */
public final class OwnReads implements AutoCloseable {
    /** Judges some of the reads. */
    public interface Judge {
        boolean accepts(ReadSet reads) throws IOException;
    }

    private record Spilled(OutsideValue ranges, Allocation space, int generation) {}

    private final StoreParts store;
    private final long mark;
    private final Reservation memory;
    private final Set<Walk> walks = new HashSet<>();
    private final Queue<Walk> closedWalks = new ConcurrentLinkedQueue<>();
    private final List<Spilled> spilled = new ArrayList<>();
    private final KeyRanges spilledSpans = new KeyRanges();
    private KeyRanges latest = new KeyRanges();

    /** Takes the point in the store's recent writes at which they are read. */
    public OwnReads(StoreParts store, long mark) {
        this.store = store;
        this.mark = mark;
        this.memory = store.memory().reservation();
    }

    public void add(int tree, byte[] key) throws IOException {
        makeRoom();
        latest.add(tree, key);
    }

    /** Notes the keys that a walk of these bounds comes past, and no others. */
    public EntryCursor noting(int tree, Bounds bounds, EntryCursor entries) throws IOException {
        for (Walk walk = closedWalks.poll(); walk != null; walk = closedWalks.poll()) {
            walks.remove(walk);
            walk.note();
        }
        makeRoom();
        Walk walk = new Walk(tree, bounds, entries);
        walks.add(walk);
        return walk;
    }

    /** Takes in how far the walks have got. The rest are for after this. */
    public void finish() {
        walks.forEach(Walk::note);
    }

    public boolean isInMemory() {
        return spilled.isEmpty();
    }

    /** Those that are in memory, or null if there are none. */
    public @Nullable ReadSet latest() {
        return latest.isEmpty() ? null : new ReadSet(mark, latest);
    }

    /** Ranges that hold them all. */
    public List<FlushRange> spans() {
        return Stream.concat(spilledSpans.ranges().stream(), latest.spans().stream())
                .toList();
    }

    public boolean allPass(Judge judge) throws IOException {
        for (Spilled some : spilled) {
            if (!judge.accepts(new ReadSet(mark, read(some)))) {
                return false;
            }
        }
        return latest.isEmpty() || judge.accepts(new ReadSet(mark, latest));
    }

    @Override
    public void close() {
        spilled.forEach(some -> some.space().close());
        memory.close();
    }

    private void makeRoom() throws IOException {
        memory.set(latest.bytes());
        if (memory.isTooLarge()) {
            List<FlushRange> spans = latest.spans();
            if (store.health().isWritable() && spill()) {
                spans.forEach(span -> spilledSpans.add(span.tree(), Bounds.of(span)));
                latest = new KeyRanges();
            } else {
                // A store that cannot be written must still be read. This can only add conflicts.
                latest = KeyRanges.of(spans);
            }
            memory.set(latest.bytes());
        }
    }

    /** Returns false if the disk is full. */
    private boolean spill() throws IOException {
        Encoder out = new Encoder(4096);
        latest.ranges().forEach(range -> range.encodeKeys(out.number(range.tree())));
        int generation = store.health().generation();
        Allocation space = store.space().allocate(false);
        WriteStream writes = new WriteStream(store.data());
        try {
            OutsideValue ranges = OutsideValue.write(out.toArray(), false, store.data(), space, writes);
            writes.finish();
            spilled.add(new Spilled(ranges, space, generation));
        } catch (IOException | RuntimeException | Error e) {
            writes.abandon();
            space.close();
            if (e instanceof OutOfRoomException) {
                return false;
            }
            throw e;
        }
        store.counters().add(Counter.SPILLS, 1);
        return true;
    }

    private KeyRanges read(Spilled some) throws IOException {
        store.health().checkGeneration(some.generation());
        DataFile data = store.data();
        byte[] bytes = some.ranges().read(DataReader.forCallers(data));
        Decoder in = new Decoder(
                bytes, bytes.length, data.path(), data.positionOf(some.ranges().block()));
        KeyRanges keys = new KeyRanges();
        while (in.hasMore()) {
            FlushRange range = FlushRange.decodeKeys(in.number(Operation.MAX_TREE), in);
            keys.add(range.tree(), Bounds.of(range));
        }
        return keys;
    }

    /** A cursor depends only on the keys that it has come past, so taking a queue's head leaves its tail free. */
    private final class Walk implements EntryCursor {
        private final int tree;
        private final Bounds bounds;
        private final EntryCursor entries;
        private @Nullable Bounds covered;

        Walk(int tree, Bounds bounds, EntryCursor entries) {
            this.tree = tree;
            this.bounds = bounds;
            this.entries = entries;
        }

        @Override
        public @Nullable Entry next() throws IOException {
            Entry entry = entries.next();
            covered = entry == null ? bounds : bounds.endingAt(entry.key());
            return entry;
        }

        @Override
        public void close() {
            entries.close();
            closedWalks.add(this);
        }

        void note() {
            if (covered != null) {
                latest.add(tree, covered);
            }
        }
    }
}
