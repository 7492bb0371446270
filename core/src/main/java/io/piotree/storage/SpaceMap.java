package io.piotree.storage;

import io.piotree.io.DamagedFileException;
import io.piotree.io.NoSpaceException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Encoder;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Which blocks of the data file are in use, a bit for each. Safe across threads.
 *
 * <p><i>Owned</i> blocks are those that the latest roots reach, and only they are recorded on disk. <i>Held</i> blocks
 * are the owned ones, plus those that are being written, belong to a queued value, or can be reached by a reader of an
 * older version. Only a block that is not held is given out.
 *
 * <p>The end of the file is a reserve for flushes that only delete, so that a full disk can always be emptied.
 */
public final class SpaceMap {
    static final int RESERVE_BYTES = 512 << 10;
    static final int MAX_BLOCKS = Integer.MAX_VALUE - 64;

    private static final long MIN_GROWTH = 1 << 20;
    private static final long MAX_GROWTH = 32 << 20;

    private final DataFile data;
    private final int reserve;
    private final ReentrantLock lock = new ReentrantLock();

    // All written under lock.
    private final BitSet owned = new BitSet();
    private final BitSet held = new BitSet();
    /** At index n, a block before which no free run of n blocks starts. */
    private final int[] searchFrom = new int[IoUnit.MAX_BYTES / DataHeader.MIN_BLOCK + 1];

    private volatile int fileBlocks;
    private final AtomicInteger heldBlocks = new AtomicInteger();
    private int openAllocations;

    /** No block from here on has been written, as far as is known. */
    private final AtomicInteger untouched;

    public SpaceMap(DataFile data) throws IOException {
        this.data = data;
        this.reserve = RESERVE_BYTES / data.blockSize();
        this.fileBlocks = (int) Math.min(MAX_BLOCKS, data.file().size() / data.blockSize());
        this.untouched = new AtomicInteger(fileBlocks);
    }

    /** The map of a new file, which owns only the header's block. */
    public static SpaceMap ofNewFile(DataFile data) throws IOException {
        SpaceMap space = new SpaceMap(data);
        space.hold(new Extent(0, 1));
        space.owned.set(0);
        return space;
    }

    public void encode(Encoder out) {
        out.bytes(owned().toByteArray());
    }

    /** Takes up what {@link #encode} wrote, while the store opens. */
    public void restore(Decoder in) throws DamagedFileException {
        owned.or(BitSet.valueOf(in.bytes()));
        held.or(owned);
        heldBlocks.set(held.cardinality());
    }

    /** Replays a finished flush, while the store opens. */
    public void replay(SpaceChange change, Decoder source) throws DamagedFileException {
        for (Extent extent : change.taken()) {
            claim(extent, source);
        }
        for (Extent extent : change.freed()) {
            if (held.nextClearBit(extent.block()) < extent.end()) {
                throw source.damage("it frees block " + extent.block() + ", which is not in use");
            }
        }
        commit(change);
        release(change.freed());
    }

    /** Holds an extent that a log refers to, while the store opens. */
    public void claim(Extent extent, Decoder source) throws DamagedFileException {
        if (extent.end() > fileBlocks) {
            throw data.damage(fileBlocks, "the file ends before block " + extent.block() + ", which a log refers to");
        }
        int next = held.nextSetBit(extent.block());
        if (next >= 0 && next < extent.end()) {
            throw source.damage("it takes block " + next + ", which is already in use");
        }
        hold(extent);
    }

    public Allocation allocate(boolean mayUseReserve) {
        lock.lock();
        try {
            openAllocations++;
            return new Allocation(this, mayUseReserve);
        } finally {
            lock.unlock();
        }
    }

    /** Records a flush. The freed extents stay held until they are released. */
    public void commit(SpaceChange change) {
        lock.lock();
        try {
            change.taken().forEach(extent -> owned.set(extent.block(), extent.end()));
            change.freed().forEach(extent -> owned.clear(extent.block(), extent.end()));
        } finally {
            lock.unlock();
        }
    }

    /** Lets held extents be given out again. */
    public void release(List<Extent> extents) {
        lock.lock();
        try {
            int lowest = Integer.MAX_VALUE;
            int blocks = 0;
            for (Extent extent : extents) {
                held.clear(extent.block(), extent.end());
                blocks += extent.blocks();
                lowest = Math.min(lowest, extent.block());
            }
            heldBlocks.addAndGet(-blocks);
            for (int size = 1; size < searchFrom.length; size++) {
                searchFrom[size] = Math.min(searchFrom[size], Math.max(0, lowest - size));
            }
        } finally {
            lock.unlock();
        }
    }

    /** Whether this much is free besides the reserve, after growing the file if need be. */
    public boolean keepFree(long bytes) throws IOException {
        long blocks = bytes / data.blockSize() + 1 + reserve;
        if (fileBlocks - heldBlocks.get() >= blocks) {
            return true;
        }
        lock.lock();
        try {
            return growTo(heldBlocks.get() + blocks);
        } finally {
            lock.unlock();
        }
    }

    boolean touch(Extent extent) {
        return untouched.getAndAccumulate(extent.end(), Math::max) < extent.end();
    }

    /** Gives the free end of the file back to the file system, but for the reserve. */
    public void trim() throws IOException {
        lock.lock();
        try {
            long keep = (long) held.length() + reserve;
            if (keep < fileBlocks) {
                fileBlocks = (int) keep;
                untouched.accumulateAndGet(fileBlocks, Math::min);
                data.file().truncate(data.positionOf(fileBlocks));
            }
        } finally {
            lock.unlock();
        }
    }

    public BitSet owned() {
        return copyOf(owned);
    }

    public BitSet held() {
        return copyOf(held);
    }

    /** The blocks that are held but not owned; or null while some are being taken, when nobody can account for them. */
    public @Nullable BitSet heldButNotOwned() {
        lock.lock();
        try {
            BitSet loose = held();
            loose.xor(owned);
            return openAllocations == 0 ? loose : null;
        } finally {
            lock.unlock();
        }
    }

    public long fileBytes() {
        return data.positionOf(fileBlocks);
    }

    public long heldBytes() {
        return data.positionOf(heldBlocks.get());
    }

    /** The memory that the two bitmaps take. */
    public long memoryBytes() {
        return fileBlocks / 4;
    }

    // First fit by address keeps the data at the start of the file, so that the end can be given back.
    Extent take(int blocks, boolean mayUseReserve) throws IOException {
        lock.lock();
        try {
            int sizeClass = Math.min(blocks, searchFrom.length - 1);
            int start = Runs.firstClear(held, searchFrom[sizeClass], MAX_BLOCKS, blocks);
            long end = (long) start + blocks;
            if (start < 0 || !(growTo(end + reserve) || (mayUseReserve && end <= fileBlocks))) {
                throw new OutOfRoomException(data.path());
            }
            if (blocks == sizeClass) {
                searchFrom[sizeClass] = start + blocks;
            }
            return hold(new Extent(start, blocks));
        } finally {
            lock.unlock();
        }
    }

    /** The first free extent that lies before the last block in use, or null. It is no longer than an I/O unit. */
    @Nullable
    Extent takeHole(int blocks) {
        lock.lock();
        try {
            int start = Runs.firstClear(held, searchFrom[blocks], held.length(), blocks);
            searchFrom[blocks] = start < 0 ? Math.max(searchFrom[blocks], held.length()) : start + blocks;
            return start < 0 ? null : hold(new Extent(start, blocks));
        } finally {
            lock.unlock();
        }
    }

    /** The first free extent at or after a block, or null if the file cannot grow to have one. */
    @Nullable
    Extent takeFrom(int floor, int blocks) throws IOException {
        lock.lock();
        try {
            int start = Runs.firstClear(held, floor, MAX_BLOCKS, blocks);
            return start >= 0 && growTo((long) start + blocks + reserve) ? hold(new Extent(start, blocks)) : null;
        } finally {
            lock.unlock();
        }
    }

    int blockAt(long position) {
        return (int) (position / data.blockSize());
    }

    void allocationEnded() {
        lock.lock();
        try {
            openAllocations--;
        } finally {
            lock.unlock();
        }
    }

    private Extent hold(Extent extent) {
        held.set(extent.block(), extent.end());
        heldBlocks.addAndGet(extent.blocks());
        return extent;
    }

    // In large steps where it can: writes that extend a file run one at a time.
    private boolean growTo(long blocks) throws IOException {
        if (blocks <= fileBlocks) {
            return true;
        }
        long step = Math.max(MIN_GROWTH, Math.min(fileBytes() / 8, MAX_GROWTH)) / data.blockSize();
        return tryGrowTo(blocks + step) || tryGrowTo(blocks);
    }

    private boolean tryGrowTo(long blocks) throws IOException {
        if (blocks > MAX_BLOCKS) {
            return false;
        }
        try {
            data.file().grow(data.positionOf((int) blocks));
            fileBlocks = (int) blocks;
            return true;
        } catch (NoSpaceException e) {
            return false;
        }
    }

    private BitSet copyOf(BitSet bits) {
        lock.lock();
        try {
            return (BitSet) bits.clone();
        } finally {
            lock.unlock();
        }
    }
}
