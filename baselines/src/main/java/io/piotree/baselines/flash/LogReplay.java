package io.piotree.baselines.flash;

import java.nio.ByteBuffer;
import java.util.function.IntFunction;

/** Computes the current version of a block's nodes from its data area and its log area. */
final class LogReplay {
    private static final int NO_GHOST = -1;

    private final IplBlock block;
    private final Layout layout;
    private final IntFunction<ByteBuffer> log;

    LogReplay(IplBlock block, Layout layout) {
        this.block = block;
        this.layout = layout;
        log = block.logReader();
    }

    SortedNode node(int id) {
        return replay(id, NO_GHOST);
    }

    /** Replays a node's log to its end, or to the split that made {@code ghost} and returns the ghost as it began. */
    private SortedNode replay(int id, int ghost) {
        SortedNode node = block.isRegular(id) ? new SortedNode(layout, block.readRegular(id)) : null;
        for (int sector = 0; sector < block.usedSectors(); sector++) {
            if (block.owner(sector) != id) {
                continue;
            }
            ByteBuffer records = LogSector.records(id, log.apply(sector));
            while (LogSector.hasRecord(records)) {
                byte type = records.get();
                int argument = records.getInt();
                if (node == null) {
                    node = type == LogSector.GHOST ? replay(argument, id) : SortedNode.empty(layout, (byte) argument);
                } else if (type == LogSector.PUT) {
                    byte[] payload = new byte[node.payloadBytes()];
                    records.get(payload);
                    node.put(argument, payload);
                } else if (type == LogSector.REMOVE) {
                    node.remove(argument);
                } else if (records.getInt() == ghost) {
                    return node.tail(argument);
                } else {
                    node.setCount(argument);
                }
            }
        }
        if (node == null || ghost != NO_GHOST) {
            throw new IllegalStateException("block " + block.block() + " lacks log records of node " + id);
        }
        return node;
    }
}
