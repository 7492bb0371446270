package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.StoreDirectory;
import io.piotree.engine.config.Background;
import io.piotree.engine.config.SelfTuning;
import io.piotree.engine.config.Settings;
import io.piotree.engine.memory.Budget;
import io.piotree.io.Backend;
import io.piotree.io.Disk;
import io.piotree.io.local.LocalDisk;
import io.piotree.recovery.LogSizes;
import io.piotree.storage.IoUnit;
import io.piotree.tree.node.Shape;
import io.piotree.tuning.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.Consumer;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * How a store runs. Immutable: each {@code with} method returns a copy, or throws {@link IllegalArgumentException} for
 * a value outside its range. Any may differ from one open to the next, and only the change retention and what
 * {@linkplain #withTuning tuning} chose are stored.
 *
 * <p>Most users set only the memory budget and the durability. The rest are the parameters of the PIO B-tree.
 */
public final class StoreOptions {
    private static final long KIB = 1 << 10;
    private static final long MIB = 1 << 20;
    private static final long USUAL_BUDGET = 64 * MIB;
    private static final int DERIVED = 0;

    private static final StoreOptions DEFAULTS = new StoreOptions(new Values());

    // Never changed once it is here. The final field publishes it safely.
    private final Values values;

    private StoreOptions(Values values) {
        this.values = values;
    }

    public static StoreOptions defaults() {
        return DEFAULTS;
    }

    /**
     * All the memory for the OPQ, caches, flushes and I/O buffers: at least 1 MiB. It is taken as it is needed, off the
     * Java heap. With no budget given a store has 64 MiB, and also caches in the machine's spare memory, which the
     * kernel takes back when anything else needs it.
     */
    public StoreOptions withMemoryBudget(long bytes) {
        return with(copy -> {
            copy.memoryBudget = checkBudget(bytes);
            copy.shared = null;
        });
    }

    /** Takes the store's memory from a budget that other stores may share, in place of one of its own. */
    public StoreOptions withMemoryBudget(MemoryBudget budget) {
        return with(copy -> {
            copy.memoryBudget = budget.bytes();
            copy.shared = budget.budget;
        });
    }

    /**
     * Opens a store that exists, and changes no byte of it, so it may lie on read-only media. Any number of such opens
     * can share a store, but not with one that writes. Writes throw {@link UnsupportedOperationException}. A store
     * that was not closed is recovered in memory, or in {@code java.io.tmpdir} if that would pass the budget.
     */
    public StoreOptions withReadOnly(boolean readOnly) {
        return with(copy -> copy.readOnly = readOnly);
    }

    /**
     * Whether an absent or empty directory becomes a new store, as it does by default. Otherwise the open throws {@link
     * StoreException} and makes nothing, so a mistyped path or a volume that is not mounted cannot pass for an empty
     * store.
     */
    public StoreOptions withCreateIfMissing(boolean create) {
        return with(copy -> copy.createIfMissing = create);
    }

    /**
     * What entries expire by, in place of the system's clock: for tests, or for event time. Any thread may read it at
     * any time, even with the store's locks held. The store's time is the most that it has shown, and is stored, so it
     * never goes back.
     *
     * <p>Once a store has had a clock of its own, its time stands still in an open that is given none. To go back to
     * the system's, give {@link InstantSource#system}.
     */
    public StoreOptions withClock(InstantSource clock) {
        return with(copy -> copy.clock = requireNonNull(clock, "clock"));
    }

    /**
     * How many bytes of the latest changes the store keeps for its {@linkplain PioStore#changes feed}, from this open
     * on; or 0 for no feed. It may keep a sixteenth more, and one batch. By default a store keeps what it did before,
     * which is none until the feed is first used, and then 256 MiB.
     */
    public StoreOptions withChangeRetention(long bytes) {
        return with(copy -> copy.changeRetention = within("the change retention", bytes, 0, MIB * MIB * KIB));
    }

    /**
     * Encrypts a store that this open makes, with its logs and its backups, and opens one that is encrypted. It is an
     * AES key of 16, 24 or 32 bytes, and nothing can be read without it. An open with another key or none, or with one
     * for a store that is not encrypted, throws {@link WrongKeyException} and changes nothing.
     *
     * @see PioStore#changeEncryptionKey
     */
    public StoreOptions withEncryptionKey(SecretKey key) {
        Encryption.checkKey(requireNonNull(key, "key"));
        return with(copy -> copy.key = key);
    }

    /** {@link Durability#SYNC} by default. */
    public StoreOptions withDurability(Durability durability) {
        return with(copy -> copy.durability = requireNonNull(durability, "durability"));
    }

    /** {@link IoBackend#AUTO} by default. If one that is named here is unavailable, opening fails and says why. */
    public StoreOptions withBackend(IoBackend backend) {
        return with(copy -> copy.backend = requireNonNull(backend, "backend"));
    }

    /**
     * The most that the OPQ takes of the memory budget: at least 4 KiB. It holds no more than the {@linkplain
     * #withLogSize log} does, and the cache has whatever it is not using. By default it may have a half to three
     * quarters of the budget, and gives way to the cache while that saves more I/O.
     */
    public StoreOptions withOpqSize(long bytes) {
        return with(copy -> copy.opqSize = within("the OPQ size", bytes, Settings.MIN_QUEUE, MIB * MIB));
    }

    /**
     * The most that the log of writes takes on disk, which bounds the time to recover: from 64 KiB to 1 GiB. By default
     * three times the OPQ size, from 4 MiB to that limit.
     */
    public StoreOptions withLogSize(long bytes) {
        return with(copy -> copy.logSize = within("the log size", bytes, LogSizes.MIN, LogSizes.MAX));
    }

    /**
     * The most that a leaf grows to, from 256 bytes to 64 KiB, the default. It splits at three quarters. A lookup reads
     * one segment of it, of about 4 KiB unless the store is tuned.
     */
    public StoreOptions withLeafSize(int bytes) {
        return with(
                copy -> copy.leafSize = (int) within("the leaf size", bytes, Shape.MIN_LEAF, Shape.USUAL.leafSize()));
    }

    /** The size at which an internal node splits, from 128 bytes to 32 KiB; 8 KiB by default. */
    public StoreOptions withInternalNodeSize(int bytes) {
        return with(copy -> copy.nodeSize = (int) within("the internal node size", bytes, 128, 32 * KIB));
    }

    /**
     * Whether a flush may pack its entries into a leaf's last segment, the default, or always starts a fresh one.
     * Packing costs a read and an undo image; a fresh segment wastes its padding, so leaves fill and are rewritten
     * sooner.
     */
    public StoreOptions withPackedAppends(boolean packed) {
        return with(copy -> copy.packedAppends = packed);
    }

    /**
     * Whether leaves and large values are compressed where that saves an eighth or more; on by default. It applies to
     * what is written from now on, and a store can always read both kinds.
     */
    public StoreOptions withCompression(boolean on) {
        return with(copy -> copy.compression = on);
    }

    /** How many entries a page of the OPQ appends before it sorts them: at least 1, and 16 by default. */
    public StoreOptions withSperiod(int entries) {
        return with(copy -> copy.speriod = (int) within("speriod", entries, 1, Integer.MAX_VALUE));
    }

    /** The most OPQ entries that one flush takes: at least 1, and 20,000 by default. Memory may allow it fewer. */
    public StoreOptions withBcnt(int entries) {
        return with(copy -> copy.bcnt = (int) within("bcnt", entries, 1, Integer.MAX_VALUE));
    }

    /** The most requests in one batch, from 1 to 256; 64 by default. */
    public StoreOptions withPioMax(int requests) {
        return with(copy -> copy.pioMax = (int) within("PioMax", requests, 1, 256));
    }

    /**
     * The longest request that neighbouring reads or writes are joined into, and the most that leaves written together
     * take up side by side: from 4 KiB, which turns both off, to 256 KiB; 128 KiB by default.
     */
    public StoreOptions withIoUnit(int bytes) {
        return with(copy -> copy.ioUnit = (int) within("the I/O unit", bytes, 4 * KIB, IoUnit.MAX_BYTES));
    }

    /**
     * Tunes a store that this open makes, for uniformly random puts and gets. It probes the device for about half a
     * second, with 32 MiB of it, and picks the leaf size, the OPQ size and how much of a leaf a lookup reads, by a cost
     * model. The store remembers them, the OPQ as a share of the budget, and later opens use them unless they set their
     * own. A store that exists is not tuned again.
     *
     * @param insertRatio the share of operations that are puts, from 0 to 1
     * @param entries how many the store is expected to hold
     * @param entryBytes the mean size of a key and its value together, from 1 byte to 8 KiB
     */
    public StoreOptions withTuning(double insertRatio, long entries, int entryBytes) {
        return with(copy -> copy.workload = new Workload(insertRatio, entries, entryBytes));
    }

    static long checkBudget(long bytes) {
        return within("the memory budget", bytes, MIB, MIB * MIB);
    }

    Disk disk(Path directory) throws IOException {
        if (!values.createIfMissing && Files.notExists(directory.resolve(StoreDirectory.DATA))) {
            throw new IOException(directory + " holds no piotree store, and this open was told to make none");
        }
        Backend forced = values.backend == IoBackend.AUTO ? null : Backend.valueOf(values.backend.name());
        return values.readOnly ? LocalDisk.readOnly(directory, forced) : LocalDisk.writable(directory, forced);
    }

    Settings settings(@Nullable Background background) {
        long budget = values.memoryBudget == DERIVED ? USUAL_BUDGET : values.memoryBudget;
        long opq = values.opqSize == DERIVED ? Settings.defaultQueueBytes(budget) : values.opqSize;
        long log = values.logSize == DERIVED ? Settings.defaultLogBytes(opq) : values.logSize;
        Settings.Commit commit = switch (values.durability) {
            case SYNC -> Settings.Commit.SYNCED;
            case BUFFERED -> Settings.Commit.WRITTEN;
            case DEFERRED -> Settings.Commit.LOGGED;
        };
        Shape shape = new Shape(
                values.leafSize == DERIVED ? Shape.USUAL.leafSize() : values.leafSize,
                Shape.USUAL.segmentLimit(),
                values.nodeSize,
                values.packedAppends,
                values.compression);
        SelfTuning tuning = new SelfTuning(
                values.workload, values.leafSize == DERIVED, values.opqSize == DERIVED, values.logSize == DERIVED);
        Settings settings = new Settings(
                budget,
                values.memoryBudget == DERIVED,
                opq,
                (int) log,
                commit,
                shape,
                values.speriod,
                values.bcnt,
                values.pioMax,
                values.ioUnit,
                tuning,
                values.clock,
                values.changeRetention,
                values.key,
                values.shared,
                background);
        if (opq > settings.sharedBytes()) {
            throw new IllegalArgumentException("an OPQ of " + opq + " bytes does not fit in a memory budget of "
                    + budget + ", which leaves " + settings.sharedBytes() + " after its buffers");
        }
        return settings;
    }

    @Override
    public String toString() {
        return "StoreOptions[memoryBudget=" + values.memoryBudget + (values.shared == null ? "" : " (shared)")
                + ", readOnly=" + values.readOnly + ", createIfMissing=" + values.createIfMissing + ", clock="
                + values.clock + ", changeRetention=" + values.changeRetention + ", encrypted=" + (values.key != null)
                + ", durability=" + values.durability
                + ", backend="
                + values.backend + ", opqSize=" + values.opqSize + ", logSize=" + values.logSize + ", leafSize="
                + values.leafSize + ", internalNodeSize=" + values.nodeSize + ", packedAppends=" + values.packedAppends
                + ", compression=" + values.compression + ", speriod=" + values.speriod + ", bcnt=" + values.bcnt
                + ", pioMax=" + values.pioMax + ", ioUnit="
                + values.ioUnit + ", tuning=" + values.workload + "]";
    }

    private StoreOptions with(Consumer<Values> change) {
        Values copy = values.clone();
        change.accept(copy);
        return new StoreOptions(copy);
    }

    private static long within(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }

    private static final class Values implements Cloneable {
        long memoryBudget = DERIVED;

        @Nullable
        Budget shared;

        boolean readOnly;
        boolean createIfMissing = true;

        @Nullable
        InstantSource clock;

        long changeRetention = Settings.AS_STORED;

        @Nullable
        SecretKey key;

        Durability durability = Durability.SYNC;
        IoBackend backend = IoBackend.AUTO;
        long opqSize = DERIVED;
        long logSize = DERIVED;
        int leafSize = DERIVED;
        int nodeSize = Shape.USUAL.nodeSize();
        boolean packedAppends = true;
        boolean compression = true;
        int speriod = 16;
        int bcnt = Settings.USUAL_BCNT;
        int pioMax = 64;
        int ioUnit = IoUnit.USUAL_BYTES;

        @Nullable
        Workload workload;

        @Override
        protected Values clone() {
            try {
                return (Values) super.clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }
}
