package io.piotree.baselines.flash;

import java.util.ArrayList;
import java.util.List;

/**
 * What IPL and d-IPL share. A node is never written back. Its changes gather in an in-memory log sector, which goes
 * to the log area of the node's own block, and a block whose log area is full is cleansed.
 */
abstract class InPageLogging implements NodeStore {
    /** A node's current version, and those of its log records that the chip lacks. */
    record Frame(SortedNode node, LogSector sector) {}

    final Blocks blocks;
    final Layout layout;
    final BufferPool<Frame> pool;

    /** A block keeps at least a node's room for its log. */
    final int maxNodes;

    private final int sectorBytes;

    /** By node id. */
    private final List<IplBlock> homes = new ArrayList<>();

    InPageLogging(Blocks blocks, Layout layout) {
        this.blocks = blocks;
        this.layout = layout;
        maxNodes = blocks.slots - 1;
        sectorBytes = IplBlock.sectorBytes(blocks.chip.spec());
        if (sectorBytes < LogSector.minBytes(layout.options)) {
            throw new IllegalArgumentException("a log sector of " + sectorBytes + " bytes cannot hold a value of "
                    + layout.options.valueBytes() + " bytes");
        }
        pool = new BufferPool<>(layout.options.frames(), this::load, this::writeBack);
    }

    /** Where the log area starts in a block with so many regular nodes. */
    abstract int logSlot(int regularNodes);

    @Override
    public final SortedNode read(int id) {
        return pool.get(id).node();
    }

    @Override
    public final boolean put(int id, int key, byte[] payload) {
        SortedNode node = read(id);
        if (!node.hasRoomFor(key)) {
            return false;
        }
        sectorWithRoom(id, payload.length).add(LogSector.PUT, key, payload);
        node.put(key, payload);
        return true;
    }

    @Override
    public final void remove(int id, int key) {
        SortedNode node = read(id);
        if (node.find(key) >= 0) {
            sectorWithRoom(id, 0).add(LogSector.REMOVE, key, LogSector.NO_PAYLOAD);
            node.remove(key);
        }
    }

    /** Eager cleansing. */
    @Override
    public final void cleanse() {
        for (int id = 0; id < homes.size(); id++) {
            Frame frame = pool.peek(id);
            if (home(id).usedSectors() > 0 || (frame != null && !frame.sector().isEmpty())) {
                cleanse(home(id));
            }
        }
    }

    /** Block cleansing, which IPL calls a merge. */
    final void cleanse(IplBlock block) {
        rewrite(block, List.of(block.members));
    }

    @Override
    public final void evictAll() {
        pool.evictAll();
    }

    final IplBlock home(int id) {
        return homes.get(id);
    }

    final int nodeCount() {
        return homes.size();
    }

    /** Gives an id to a new node of a block. The caller lists it among the members. */
    final int newId(IplBlock home) {
        homes.add(home);
        return homes.size() - 1;
    }

    final Frame frame(int id, SortedNode node) {
        return new Frame(node, new LogSector(id, sectorBytes));
    }

    /** Call it before the node changes: a cleansing that it sets off must not take in a change that is then logged. */
    final LogSector sectorWithRoom(int id, int payloadBytes) {
        Frame frame = pool.get(id);
        if (!frame.sector().hasRoomFor(payloadBytes)) {
            writeSector(id, frame); // Rule 2.
        }
        return frame.sector();
    }

    /**
     * Writes each group of a block's members to an erased block as regular nodes, and erases the old one. A node in the
     * pool is not read, and its in-memory log sector is no longer needed.
     */
    final void rewrite(IplBlock old, List<List<Integer>> groups) {
        LogReplay replay = new LogReplay(old, layout);
        for (List<Integer> ids : groups) {
            List<SortedNode> nodes = new ArrayList<>();
            for (int id : ids) {
                Frame frame = pool.peek(id);
                if (frame == null) {
                    nodes.add(replay.node(id));
                } else {
                    nodes.add(frame.node());
                    frame.sector().clear();
                }
            }
            IplBlock fresh = new IplBlock(blocks, ids, nodes, logSlot(ids.size()));
            ids.forEach(id -> homes.set(id, fresh));
        }
        blocks.release(old.block());
    }

    private Frame load(int id) {
        return frame(id, new LogReplay(home(id), layout).node(id));
    }

    private void writeBack(Frame frame, int id) {
        if (!frame.sector().isEmpty()) {
            writeSector(id, frame); // Rule 1.
        }
    }

    private void writeSector(int id, Frame frame) {
        if (home(id).freeSectors() > 0) {
            home(id).append(id, frame.sector());
        } else {
            cleanse(home(id));
        }
    }
}
