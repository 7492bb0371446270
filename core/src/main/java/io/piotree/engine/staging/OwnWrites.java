package io.piotree.engine.staging;

import io.piotree.engine.commit.KeyRanges;
import io.piotree.engine.config.Settings;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.Mender;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.memory.Reservation;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.DataReader;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.ValueReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Any number of writes that are still to be committed. The latest are in memory, and the others in sorted runs, which
 * are merged so that there are few to look in. One user at a time.
 */
public final class OwnWrites implements AutoCloseable {
    /** So many runs that have been through as many merges become one. */
    private static final int FAN_IN = 8;

    private final StoreParts store;
    private final FlushScheduler flusher;
    private final Mender mender;
    private final Reservation memory;

    /** Newest first. Never changed, since views share it. */
    private List<SpilledRun> runs = List.of();

    private WriteBuffer buffer = new WriteBuffer();
    private long puts;
    private long deletes;
    private long loggedBytes;
    private long wholeBytes;
    private boolean diskWasFull;

    public OwnWrites(StoreParts store, FlushScheduler flusher, Mender mender) {
        this.store = store;
        this.flusher = flusher;
        this.mender = mender;
        this.memory = store.memory().reservation();
    }

    /** Takes an operation whose arrays it may keep. If this throws, all is as it was. */
    public void add(Operation operation) throws IOException {
        if (memory.isTooLarge() && !(diskWasFull && fitTheLog())) {
            makeRoom();
        }
        buffer.add(operation);
        memory.set(buffer.bytes());
        puts += operation.kind() == Kind.DELETE ? 0 : 1;
        deletes += operation.kind() == Kind.DELETE ? 1 : 0;
        loggedBytes += Settings.batchBytes(operation.key().length, operation.value().length);
        wholeBytes += (long) Settings.batchBytes(operation.key().length, 0) + operation.value().length;
    }

    public long puts() {
        return puts;
    }

    public long deletes() {
        return deletes;
    }

    /** Shows the last operation on the key in {@code found}, or returns false. */
    public boolean find(int tree, byte[] key, Entry found) throws IOException {
        if (buffer.find(tree, key, found)) {
            return true;
        }
        for (SpilledRun run : intactRuns()) {
            PrivateTree spilled = run.trees().get(tree);
            if (spilled != null && spilled.find(key, found)) {
                return true;
            }
        }
        return false;
    }

    /** The value of an entry that has been found here, or null for a delete. */
    public byte @Nullable [] valueOf(Entry found) throws IOException {
        ValueReader values = new ValueReader(
                DataReader.forCallers(store.data()), store.caches().nodes());
        return found.kind() == Kind.DELETE ? null : values.valueOf(found);
    }

    public View asOfNow(int tree) throws IOException {
        return new View(tree, buffer.asOfNow(tree), intactRuns());
    }

    /** Whether they can be one record of the log, and be in memory for that. */
    public boolean fitTheLog() {
        return (runs.isEmpty() ? loggedBytes : wholeBytes) <= store.largestWrite();
    }

    /** Operations to the same effect, if they {@linkplain #fitTheLog fit the log}. */
    public List<Operation> operations() throws IOException {
        if (runs.isEmpty()) {
            return buffer.operations();
        }
        List<Operation> all = new ArrayList<>();
        for (int tree : treesOf(intactRuns())) {
            EntryCursor entries = merged(runs, tree);
            try {
                for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                    byte[] value = valueOf(entry);
                    all.add(
                            value == null
                                    ? Operation.delete(tree, entry.key())
                                    : Operation.put(tree, entry.key(), value));
                }
            } finally {
                entries.close();
            }
        }
        all.addAll(buffer.operations());
        return all;
    }

    /** Moves them all to the disk. Returns, for each tree in order, the range from its first key to its last. */
    public List<FlushRange> spillAll() throws IOException {
        spill();
        KeyRanges keys = new KeyRanges();
        intactRuns().forEach(run -> run.trees().forEach((tree, spilled) -> keys.add(tree, spilled.keys())));
        return keys.spans();
    }

    /** The last operation on each of a tree's keys, once they are {@linkplain #spillAll all on the disk}. */
    public EntryCursor spilled(int tree) {
        return merged(runs, tree);
    }

    /** Throws if a fault may have lost what is on the disk. */
    public void checkIntact() throws IOException {
        for (SpilledRun run : runs) {
            run.checkIntact(store.health());
        }
    }

    @Override
    public void close() {
        runs.forEach(SpilledRun::close);
        memory.close();
    }

    private void makeRoom() throws IOException {
        try {
            spill();
            mergeRuns();
        } catch (OutOfRoomException e) {
            // They may be deletes, which the log takes even now, and which are the way out.
            diskWasFull = true;
            if (!fitTheLog()) {
                throw e;
            }
        }
    }

    private void spill() throws IOException {
        mender.ensureWritable();
        if (!buffer.operations().isEmpty()) {
            replace(0, write(buffer.trees(), tree -> buffer.asOfNow(tree).apply(Bounds.ALL), 0));
            buffer = new WriteBuffer();
            memory.set(0);
        }
    }

    private void mergeRuns() throws IOException {
        while (runs.size() >= FAN_IN
                && runs.get(FAN_IN - 1).merges() <= runs.get(0).merges()) {
            List<SpilledRun> newest = intactRuns().subList(0, FAN_IN);
            int merges = newest.get(0).merges() + 1;
            replace(FAN_IN, write(treesOf(newest), tree -> merged(newest, tree), merges));
        }
    }

    private SpilledRun write(Set<Integer> trees, IntFunction<EntryCursor> entries, int merges) throws IOException {
        return flusher.winningSpace(() -> SpilledRun.write(store, trees, entries, merges));
    }

    /** Puts a run in the place of so many of the newest. */
    private void replace(int count, SpilledRun run) {
        runs.subList(0, count).forEach(SpilledRun::close);
        runs = Stream.concat(Stream.of(run), runs.stream().skip(count)).toList();
    }

    private List<SpilledRun> intactRuns() throws IOException {
        checkIntact();
        return runs;
    }

    private static Set<Integer> treesOf(List<SpilledRun> runs) {
        Set<Integer> trees = new TreeSet<>();
        runs.forEach(run -> trees.addAll(run.trees().keySet()));
        return trees;
    }

    private static EntryCursor merged(List<SpilledRun> runs, int tree) {
        return MergeCursor.of(cursors(runs, tree, Bounds.ALL), false);
    }

    private static List<EntryCursor> cursors(List<SpilledRun> runs, int tree, Bounds bounds) {
        List<EntryCursor> cursors = new ArrayList<>();
        for (SpilledRun run : runs) {
            PrivateTree spilled = run.trees().get(tree);
            if (spilled != null) {
                cursors.add(spilled.cursor(bounds));
            }
        }
        return cursors;
    }

    /** One tree's writes up to some moment. */
    public static final class View {
        private final int tree;
        private final Function<Bounds, EntryCursor> inMemory;
        private final List<SpilledRun> runs;

        private View(int tree, Function<Bounds, EntryCursor> inMemory, List<SpilledRun> runs) {
            this.tree = tree;
            this.inMemory = inMemory;
            this.runs = runs;
        }

        /** Lays them, deletes included, over a walk of the same bounds. */
        public EntryCursor over(EntryCursor committed, Bounds bounds) {
            List<EntryCursor> newestFirst = cursors(runs, tree, bounds);
            newestFirst.add(0, inMemory.apply(bounds));
            newestFirst.add(committed);
            return MergeCursor.of(newestFirst, bounds.descending());
        }

        /** Keeps them readable until the result is run. To be called before the next write. */
        public Runnable hold() {
            List<SpilledRun> held = runs;
            held.forEach(SpilledRun::hold);
            return () -> held.forEach(SpilledRun::release);
        }
    }
}
