package io.piotree.storage;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fresh space that one flush, load or write is taking. Closing it gives all back, unless it has been kept. */
public final class Allocation implements AutoCloseable {
    private final SpaceMap space;
    private final boolean mayUseReserve;
    private final List<Extent> extents = new ArrayList<>();

    Allocation(SpaceMap space, boolean mayUseReserve) {
        this.space = space;
        this.mayUseReserve = mayUseReserve;
    }

    /**
     * Takes the first free extent of this size, growing the file if there is none.
     *
     * @throws OutOfRoomException if it cannot grow
     */
    public Extent take(int blocks) throws IOException {
        Extent extent = space.take(this, blocks, mayUseReserve);
        if (extent == null) {
            throw space.outOfRoom();
        }
        return extent;
    }

    /** Takes an extent of this size only if that lengthens the part of the file in use by nothing; or returns null. */
    public @Nullable Extent takeHole(int blocks) {
        return space.takeHole(this, blocks);
    }

    /** Called with the map's lock, so that the map can always account for what it holds. */
    Extent record(Extent extent) {
        int last = extents.size() - 1;
        if (last >= 0 && extents.get(last).end() == extent.block()) {
            extents.set(
                    last,
                    new Extent(extents.get(last).block(), extents.get(last).blocks() + extent.blocks()));
        } else {
            extents.add(extent);
        }
        return extent;
    }

    /** Notes that the extent is about to be written, and returns whether that reaches further than any write so far. */
    public boolean touch(Extent extent) {
        return space.touch(extent);
    }

    /** How many blocks are free where it would take so many; or if there is no such place, where it would take one. */
    public int roomAtFirstFit(int blocks) {
        int room = space.firstHole(blocks, mayUseReserve);
        return room > 0 ? room : Math.max(1, space.firstHole(1, mayUseReserve));
    }

    /** Whether the disk is so full that nothing should be set aside. */
    public boolean isShort() {
        return space.isShort();
    }

    /** Has the reserve be at least this large for as long as there are buffers, or returns false. */
    public boolean raiseReserve(long bytes) throws IOException {
        return space.raiseReserve(bytes);
    }

    /** All that has been taken, neighbours joined. */
    public List<Extent> extents() {
        return List.copyOf(extents);
    }

    /** From now on someone else answers for the space. */
    public void keep() {
        extents.clear();
    }

    @Override
    public void close() {
        space.end(this);
    }
}
