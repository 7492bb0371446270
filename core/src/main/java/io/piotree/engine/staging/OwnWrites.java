package io.piotree.engine.staging;

import io.piotree.engine.commit.KeyRanges;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.LargeFlush;
import io.piotree.engine.flush.Mender;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.memory.Reservation;
import io.piotree.engine.version.GapWalk;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.opq.QueuedRanges;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.Resolver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Any number of writes that are still to be committed. The latest are in memory, and the others in sorted runs, which
 * are merged so that there are few to look in. One user at a time.
 */
public final class OwnWrites implements LargeFlush.Source, AutoCloseable {
    /** So many runs that have been through as many merges become one. */
    private static final int FAN_IN = 8;

    private final StoreParts store;
    private final FlushScheduler flusher;
    private final Mender mender;
    private final Reservation memory;

    /** Newest first. Never changed, since views share it. */
    private List<SpilledRun> runs = List.of();

    private WriteBuffer buffer = new WriteBuffer();
    private final WriteCounts counts = new WriteCounts();

    private boolean diskWasFull;

    public OwnWrites(StoreParts store, FlushScheduler flusher, Mender mender) {
        this.store = store;
        this.flusher = flusher;
        this.mender = mender;
        this.memory = store.memory().reservation();
    }

    /** Takes an operation whose arrays it may keep. If this throws, all is as it was. */
    public void add(Operation operation) throws IOException {
        makeRoom();
        buffer.add(operation);
        memory.set(buffer.bytes());
        counts.add(operation);
    }

    /** Likewise. The range is not empty. */
    public void deleteRange(FlushRange range) throws IOException {
        makeRoom();
        buffer.deleteRange(range.tree(), Bounds.of(range));
        memory.set(buffer.bytes());
        counts.add(range);
    }

    public WriteCounts counts() {
        return counts;
    }

    /** The key's last entry, or null. If that is operands, it lies over as much as is known here. */
    public @Nullable Entry find(int tree, byte[] key) throws IOException {
        Entry found = over(buffer.find(tree, key), buffer.deletedIn(tree), key);
        for (SpilledRun run : intactRuns()) {
            if (found != null && !found.isOpen()) {
                break;
            }
            Entry older = over(run.find(tree, key), run.layerOf(tree).deleted(), key);
            if (found != null && older != null) {
                found.layOver(older);
            }
            found = found == null ? older : found;
        }
        return found;
    }

    private static @Nullable Entry over(@Nullable Entry entry, QueuedRanges deleted, byte[] key) {
        if ((entry != null && !entry.isOpen()) || !deleted.hides(key)) {
            return entry;
        }
        Entry delete = Entry.of(Operation.delete(0, key));
        if (entry != null) {
            entry.layOver(delete);
        }
        return entry == null ? delete : entry;
    }

    public View asOfNow(int tree) throws IOException {
        checkIntact();
        return new View(allLayers(tree), runs, store.data().path());
    }

    /** Whether they can be one record of the log, and be in memory for that. */
    public boolean fitTheLog() {
        return counts.fitTheLogOf(store, !runs.isEmpty());
    }

    /** A record to the same effect, if they {@linkplain #fitTheLog fit the log}. */
    public LogicalRedo record() throws IOException {
        List<FlushRange> ranges = new ArrayList<>();
        List<Operation> operations = new ArrayList<>();
        if (!runs.isEmpty() || counts.hasRanges()) {
            Set<Integer> trees = treesOf(intactRuns());
            trees.addAll(buffer.trees());
            for (int tree : trees) {
                deleted(tree).forEach(range -> ranges.add(range.in(tree)));
                addOperations(tree, operations);
            }
        }
        return ranges.isEmpty() && runs.isEmpty()
                ? LogicalRedo.of(buffer.operations())
                : LogicalRedo.of(ranges, operations);
    }

    private void addOperations(int tree, List<Operation> into) throws IOException {
        Resolver resolver = store.resolverOf(store.commits().current().tree(tree));
        EntryCursor entries = entries(tree);
        try {
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                into.addAll(resolver.operationsOf(tree, entry));
            }
        } finally {
            entries.close();
        }
    }

    /** Moves them all to the disk. Returns, for each tree in order, the range from its first key to its last. */
    public List<FlushRange> spillAll() throws IOException {
        spill();
        KeyRanges keys = new KeyRanges();
        intactRuns().forEach(run -> run.trees().forEach((tree, spilled) -> keys.add(tree, spilled.keys())));
        treesOf(runs).forEach(tree -> deleted(tree).forEach(range -> keys.add(tree, range)));
        return keys.spans();
    }

    @Override
    public List<Bounds> deleted(int tree) {
        return Layer.deletedBy(allLayers(tree)).all().stream()
                .map(QueuedRanges.Deleted::keys)
                .toList();
    }

    @Override
    public EntryCursor entries(int tree) throws IOException {
        return Layer.open(
                allLayers(tree), bounds -> () -> null, Bounds.ALL, store.data().path());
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
        if (!memory.isTooLarge() || (diskWasFull && fitTheLog())) {
            return;
        }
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
        if (!buffer.trees().isEmpty()) {
            replace(0, write(buffer.trees(), tree -> List.of(buffer.asOfNow(tree)), 0));
            buffer = new WriteBuffer();
            memory.set(0);
        }
    }

    private void mergeRuns() throws IOException {
        while (runs.size() >= FAN_IN
                && runs.get(FAN_IN - 1).merges() <= runs.get(0).merges()) {
            List<SpilledRun> newest = intactRuns().subList(0, FAN_IN);
            int merges = newest.get(0).merges() + 1;
            replace(FAN_IN, write(treesOf(newest), tree -> layers(newest, tree), merges));
        }
    }

    private SpilledRun write(Set<Integer> trees, IntFunction<List<Layer>> layers, int merges) throws IOException {
        return flusher.winningSpace(() -> SpilledRun.write(store, trees, layers, merges));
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
        runs.forEach(run -> trees.addAll(run.ids()));
        return trees;
    }

    private List<Layer> allLayers(int tree) {
        return Stream.concat(Stream.of(buffer.asOfNow(tree)), layers(runs, tree).stream())
                .toList();
    }

    private static List<Layer> layers(List<SpilledRun> runs, int tree) {
        return runs.stream().map(run -> run.layerOf(tree)).toList();
    }

    /** One tree's writes up to some moment. */
    public static final class View {
        private final List<Layer> layers;
        private final List<SpilledRun> runs;
        private final Path file;

        private View(List<Layer> layers, List<SpilledRun> runs, Path file) {
            this.layers = layers;
            this.runs = runs;
            this.file = file;
        }

        /** Lays them, deletes included, over the committed entries. */
        public EntryCursor over(GapWalk.Opener committed, Bounds bounds) throws IOException {
            return Layer.open(layers, committed, bounds, file);
        }

        /** Keeps them readable until the result is run. To be called before the next write. */
        public Runnable hold() {
            List<SpilledRun> held = runs;
            held.forEach(SpilledRun::hold);
            return () -> held.forEach(SpilledRun::release);
        }
    }
}
