package io.piotree.storage;

import io.piotree.io.DamagedFileException;
import io.piotree.io.NoSpaceException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.SpaceBitmap;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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
 * <p>The end of the file is a reserve for flushes that only delete, so that a full disk can always be emptied. While
 * there are buffers it is larger, since the least that such a flush can do may be to push one down.
 */
public final class SpaceMap {
    static final int LEAST_RESERVE = 512 << 10;
    private static final int MOST_RESERVE = 8 << 20;
    static final int MAX_BLOCKS = Integer.MAX_VALUE - 64;

    private static final long MIN_GROWTH = 1 << 20;
    private static final long MAX_GROWTH = 32 << 20;

    private final DataFile data;
    private final ReentrantLock lock = new ReentrantLock();

    // All written under lock.
    private final OwnedBlocks owned = new OwnedBlocks();
    private final BitSet held = new BitSet();
    private final FreeRuns free = new FreeRuns(held);
    private final Set<Allocation> allocations = new HashSet<>();

    private volatile int fileBlocks;
    private volatile long reserveBytes = LEAST_RESERVE;
    /** Whether the file could not grow when it last had to. */
    private volatile boolean full;

    private final AtomicInteger heldBlocks = new AtomicInteger();

    /** No block from here on has been written, as far as is known. */
    private final AtomicInteger untouched;

    public SpaceMap(DataFile data) throws IOException {
        this.data = data;
        this.fileBlocks = blocksOf(data);
        this.untouched = new AtomicInteger(fileBlocks);
    }

    private static int blocksOf(DataFile data) throws IOException {
        return (int) Math.min(MAX_BLOCKS, data.file().size() / data.blockSize());
    }

    /** The map of a new file, which owns only the header's block. */
    public static SpaceMap ofNewFile(DataFile data) throws IOException {
        SpaceMap space = new SpaceMap(data);
        space.hold(new Extent(0, 1));
        space.owned.set(new Extent(0, 1), true);
        return space;
    }

    /** The owned blocks, for the thread that commits to write into a checkpoint. */
    public SpaceBitmap bitmap() {
        return owned;
    }

    /** Takes up a checkpoint's bitmap, while the store opens. */
    public void restore(byte[] bitmap) {
        owned.bits().or(BitSet.valueOf(bitmap));
        holdAll(owned.bits());
    }

    /** For a follower, which holds just what the writer's roots own. Returns what they no longer do. */
    public List<Extent> mirror(byte[] bitmap) throws IOException {
        BitSet taken = BitSet.valueOf(bitmap);
        BitSet freed = owned();
        freed.andNot(taken);
        taken.andNot(owned());
        SpaceChange change = new SpaceChange(Extent.allIn(taken), Extent.allIn(freed));
        mirror(change);
        return change.freed();
    }

    /** The same, for one flush. */
    public void mirror(SpaceChange change) throws IOException {
        lock.lock();
        try {
            fileBlocks = blocksOf(data);
            change.taken().forEach(this::hold);
            release(change.freed());
            commit(change);
        } finally {
            lock.unlock();
        }
    }

    /**
     * Takes up what a recovery has found, in a store that is open.
     *
     * @param retired what is held for readers
     * @return what nothing accounts for any longer. It is still held, since readers may reach it.
     */
    public List<Extent> adopt(SpaceMap recovered, List<Extent> retired) {
        lock.lock();
        try {
            BitSet left = held();
            left.andNot(recovered.held);
            retired.forEach(extent -> left.clear(extent.block(), extent.end()));
            for (Allocation allocation : allocations) {
                allocation.extents().forEach(extent -> left.clear(extent.block(), extent.end()));
            }
            owned.copyFrom(recovered.owned);
            holdAll(recovered.held);
            return Extent.allIn(left);
        } finally {
            lock.unlock();
        }
    }

    private void holdAll(BitSet blocks) {
        held.or(blocks);
        heldBlocks.set(held.cardinality());
        free.changed(0, held.length());
    }

    /** Replays a finished flush, while the store opens. */
    public void replay(SpaceChange change, Decoder source) throws DamagedFileException {
        for (Extent extent : change.taken()) {
            claim(extent, source);
        }
        for (Extent extent : change.freed()) {
            if (extent.end() > held.length()
                    || held.get(extent.block(), extent.end()).cardinality() < extent.blocks()) {
                throw source.damage("it frees block " + extent.block() + ", which is not in use");
            }
            release(List.of(extent));
        }
        commit(change);
    }

    /** Holds an extent that a log refers to, while the store opens. */
    public void claim(Extent extent, Decoder source) throws DamagedFileException {
        if (extent.end() > fileBlocks) {
            throw data.damage(fileBlocks, "the file ends before block " + extent.block() + ", which a log refers to");
        }
        int next = held.get(extent.block(), extent.end()).nextSetBit(0);
        if (next >= 0) {
            throw source.damage("it takes block " + (extent.block() + next) + ", which is already in use");
        }
        hold(extent);
    }

    public Allocation allocate(boolean mayUseReserve) {
        lock.lock();
        try {
            Allocation allocation = new Allocation(this, mayUseReserve);
            allocations.add(allocation);
            return allocation;
        } finally {
            lock.unlock();
        }
    }

    /** Records a flush. The freed extents stay held until they are released. */
    public void commit(SpaceChange change) {
        lock.lock();
        try {
            change.taken().forEach(extent -> owned.set(extent, true));
            change.freed().forEach(extent -> owned.set(extent, false));
        } finally {
            lock.unlock();
        }
    }

    /** Lets held extents be given out again. */
    public void release(List<Extent> extents) {
        lock.lock();
        try {
            for (Extent extent : extents) {
                held.clear(extent.block(), extent.end());
                free.changed(extent.block(), extent.end());
                heldBlocks.addAndGet(-extent.blocks());
            }
        } finally {
            lock.unlock();
        }
    }

    /** Whether this much is free besides the reserve, after growing the file if need be. */
    public boolean keepFree(long bytes) throws IOException {
        long blocks = bytes / data.blockSize() + 1 + reserve();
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

    /** A block that nothing holds, among so many at the file's end. */
    int freeBlockAmongLast(int blocks) throws IOException {
        int free = growTo(held.length() + 1L) ? fileBlocks - 1 : held.previousClearBit(fileBlocks - 1);
        if (free < Math.max(1, fileBlocks - blocks)) {
            throw outOfRoom();
        }
        return free;
    }

    boolean touch(Extent extent) {
        return untouched.getAndAccumulate(extent.end(), Math::max) < extent.end();
    }

    /** Gives the free end of the file back to the file system, but for the reserve. */
    public void trim() throws IOException {
        lock.lock();
        try {
            long keep = (long) held.length() + reserve();
            if (keep < fileBlocks) {
                fileBlocks = (int) keep;
                full = false;
                untouched.accumulateAndGet(fileBlocks, Math::min);
                data.file().truncate(data.positionOf(fileBlocks));
            }
        } finally {
            lock.unlock();
        }
    }

    /** Holds all that is free, and returns it. */
    public List<Extent> holdTheRest() {
        lock.lock();
        try {
            BitSet rest = held();
            rest.flip(0, fileBlocks);
            holdAll(rest);
            return Extent.allIn(rest);
        } finally {
            lock.unlock();
        }
    }

    public BitSet owned() {
        return copyOf(owned.bits());
    }

    public BitSet held() {
        return copyOf(held);
    }

    /** The blocks that are held but not owned; or null while some are being taken, when nobody can account for them. */
    public @Nullable BitSet heldButNotOwned() {
        lock.lock();
        try {
            BitSet loose = held();
            loose.xor(owned.bits());
            return allocations.isEmpty() ? loose : null;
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

    /** How far into the file the held blocks reach. */
    public long endBytes() {
        lock.lock();
        try {
            return data.positionOf(held.length());
        } finally {
            lock.unlock();
        }
    }

    /** What the file grows by, beyond what is needed. */
    public long growthBytes() {
        return Math.max(MIN_GROWTH, Math.min(fileBytes() / 8, MAX_GROWTH));
    }

    public long reserveBytes() {
        return reserveBytes;
    }

    /** Says whether the latest roots have any buffer. For those of an earlier open, it assumes the worst. */
    public void setHasBuffers(boolean any, boolean opening) {
        if (!any || opening) {
            reserveBytes = Math.max(LEAST_RESERVE, any ? Math.min(2 * heldBytes(), MOST_RESERVE) : 0);
        }
    }

    /** Returns false if the reserve cannot be so large. Only the thread that flushes may ask. */
    boolean raiseReserve(long bytes) throws IOException {
        lock.lock();
        try {
            if (bytes > reserveBytes && bytes <= MOST_RESERVE && growTo(held.length() + bytes / data.blockSize())) {
                reserveBytes = bytes;
            }
            return bytes <= reserveBytes;
        } finally {
            lock.unlock();
        }
    }

    private long reserve() {
        return reserveBytes / data.blockSize();
    }

    /** Whether the file cannot grow, and has little room within. */
    public boolean isShort() {
        return full && fileBytes() - heldBytes() < 2 * reserveBytes + heldBytes() / 4;
    }

    /** The length of the first free extent of at least so many blocks. It is 0 if there is none, as far as is known. */
    int firstHole(int blocks, boolean mayUseReserve) {
        lock.lock();
        try {
            long start = free.first(0, blocks);
            long limit = full ? fileBlocks - (mayUseReserve ? 0 : reserve()) : MAX_BLOCKS;
            long length = Math.min(start < held.length() ? held.nextSetBit((int) start) : limit, limit) - start;
            return length < blocks ? 0 : (int) length;
        } finally {
            lock.unlock();
        }
    }

    /** The memory that the two bitmaps take. */
    public long memoryBytes() {
        return fileBlocks / 4;
    }

    /**
     * The first free extent, or null if the file cannot grow to have one. First fit by address keeps the data at the
     * start of the file, so that the end can be given back.
     */
    @Nullable
    Extent take(Allocation taker, int blocks, boolean mayUseReserve) throws IOException {
        lock.lock();
        try {
            long end = free.first(0, blocks) + blocks;
            boolean fits = growTo(end + reserve()) || (mayUseReserve && end <= fileBlocks);
            return fits ? taker.record(hold(new Extent((int) end - blocks, blocks))) : null;
        } finally {
            lock.unlock();
        }
    }

    /** The first free extent that lies before the last block in use, or null. */
    @Nullable
    Extent takeHole(Allocation taker, int blocks) {
        lock.lock();
        try {
            long start = free.first(0, blocks);
            return start < held.length() ? taker.record(hold(new Extent((int) start, blocks))) : null;
        } finally {
            lock.unlock();
        }
    }

    OutOfRoomException outOfRoom() {
        return new OutOfRoomException(data.path());
    }

    void end(Allocation allocation) {
        lock.lock();
        try {
            if (allocations.remove(allocation)) {
                release(allocation.extents());
            }
        } finally {
            lock.unlock();
        }
    }

    private Extent hold(Extent extent) {
        held.set(extent.block(), extent.end());
        free.changed(extent.block(), extent.end());
        heldBlocks.addAndGet(extent.blocks());
        return extent;
    }

    // In large steps where it can: writes that extend a file run one at a time.
    private boolean growTo(long blocks) throws IOException {
        if (blocks <= fileBlocks) {
            return true;
        }
        long step = growthBytes() / data.blockSize();
        full = !tryGrowTo(blocks + step) && !tryGrowTo(blocks);
        return !full;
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
