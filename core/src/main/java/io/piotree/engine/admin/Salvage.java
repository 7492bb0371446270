package io.piotree.engine.admin;

import io.piotree.engine.commit.KeyRanges;
import io.piotree.engine.version.TreeRules;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.History;
import io.piotree.entry.Keys;
import io.piotree.entry.MergeCursor;
import io.piotree.entry.Time;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.local.LocalDisk;
import io.piotree.recovery.Scavenger;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataHeader;
import io.piotree.storage.DataReader;
import io.piotree.storage.IoUnit;
import io.piotree.tree.check.SalvageCursor;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * Reads whatever can be read of a damaged store, and changes nothing. It is for the operator's tool, and not API. The
 * log's operations are held in memory.
 */
public final class Salvage {
    /** Hears of each tree, and then of its entries in ascending order, with its lost ranges among them. */
    public interface Listener {
        /** First, if the store has a clock of its own. */
        default void time(long millis) throws IOException {}

        void tree(String name, TreeRules rules) throws IOException;

        /** It has a value, or operands that no merger here can apply to that, or both. */
        void entry(byte[] key, History value) throws IOException;

        /** Some keys from {@code low} up to {@code high}, which is null for no end, may be missing. */
        void lost(byte[] low, byte @Nullable [] high, String cause) throws IOException;

        /** A loss that has no range of keys. */
        void warning(String message) throws IOException;
    }

    private static final int BUFFER_BYTES = 1 << 20;
    private static final int PIO_MAX = 64;

    private final DataReader reader;
    private final Listener listener;
    private final Time time;

    /** All that has been lost of the tree so far. */
    private KeyRanges losses = new KeyRanges();

    /** Held back, so that its neighbours can join it. */
    private @Nullable Bounds lost;

    private String cause = "";

    private Salvage(DataFile data, Listener listener, Time time) {
        this.time = time;
        this.reader = DataReader.forCallers(data);
        this.listener = listener;
    }

    /** Throws if the store is open, is of another format, or has no intact checkpoint. */
    public static void read(Path directory, @Nullable SecretKey key, Listener listener) throws IOException {
        read(LocalDisk.readOnly(directory, null), key, listener);
    }

    public static void read(Disk disk, @Nullable SecretKey key, Listener listener) throws IOException {
        Closeable lock = StoreDirectory.lock(disk);
        try (lock;
                DiskFile file = disk.open(StoreDirectory.DATA, Disk.Access.DIRECT);
                DataFile data = dataOf(disk, file, key, listener);
                SalvagedState state = new SalvagedState(data)) {
            Scavenger.run(disk, data.encryption(), state, state, state);
            for (String warning : state.warnings()) {
                listener.warning(warning);
            }
            if (state.time().ownClock()) {
                listener.time(state.time().millis());
            }
            Salvage salvage = new Salvage(data, listener, new Time(null, state.time()));
            for (String name : state.version().catalogue().names()) {

                salvage.copy(state.version(), state.version().catalogue().find(name));
            }
        }
    }

    private static DataFile dataOf(Disk disk, DiskFile file, @Nullable SecretKey key, Listener listener)
            throws IOException {
        DataHeader header = headerOf(disk, file, listener);
        return new DataFile(
                file,
                header,
                KeyFile.read(disk, header, key),
                new BufferPool(BUFFER_BYTES, file.tearUnit()),
                PIO_MAX,
                IoUnit.USUAL_BYTES,
                new Counters());
    }

    // A wrong guess gives no wrong entry, since no checksum would match.
    private static DataHeader headerOf(Disk disk, DiskFile file, Listener listener) throws IOException {
        try {
            return DataHeader.read(file);
        } catch (DamagedFileException e) {
            DataHeader guess = new DataHeader(
                    DataHeader.blockSizeFor(file.tearUnit()),
                    0,
                    null,
                    disk.list().contains(KeyFile.NAME));
            listener.warning(e.getMessage() + "; assuming blocks of " + guess.blockSize() + " bytes");
            return guess;
        }
    }

    private void copy(Version version, int tree) throws IOException {
        TreeState state = version.tree(tree);
        listener.tree(state.name(), state.rules());
        losses = new KeyRanges();
        for (Loss loss : state.losses()) {
            lose(
                    loss.keys().low(),
                    loss.keys().high(),
                    loss.damage(reader.data().path()));
        }
        Root root = state.root();
        EntryCursor entries = version.queued(tree, Bounds.ALL);
        if (root != null) {
            EntryCursor leaves = new SalvageCursor(new NodeReader(reader, NodeCache.none()), root, this::lose);
            EntryCursor undeleted = () -> {
                Entry entry = leaves.next();
                while (entry != null && state.ranges().hides(entry.key())) {
                    entry = leaves.next();
                }
                return entry;
            };
            entries = MergeCursor.of(List.of(entries, undeleted), false);
        }
        Resolver resolver = state.resolver(new ValueReader(reader, NodeCache.none()), time);
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            byte[] key = entry.key();
            // Operands for a value that may be lost are part of that loss.
            boolean isSound = !entry.isOpen() || state.ranges().hides(key) || !losses.holds(0, key);
            History value = isSound && resolver.isLive(entry) ? valueOf(entry, resolver) : null;
            if (value != null) {
                listener.entry(key, value);
            }
        }
        report();
    }

    private @Nullable History valueOf(Entry entry, Resolver resolver) throws IOException {
        try {
            History history = resolver.historyOf(entry);
            resolver.checkNotLost(history);
            return history;
        } catch (IOException e) {
            lose(entry.key(), Keys.after(entry.key()), e);
            return null;
        }
    }

    private void lose(byte[] low, byte @Nullable [] high, IOException why) throws IOException {
        losses.add(0, new Bounds(low, high, false));
        if (lost != null && Arrays.equals(lost.high(), low)) {
            lost = new Bounds(lost.low(), high, false);
        } else {
            report();
            lost = new Bounds(low, high, false);
            cause = String.valueOf(why.getMessage());
        }
    }

    private void report() throws IOException {
        if (lost != null) {
            listener.lost(lost.low(), lost.high(), cause);
            lost = null;
        }
    }
}
