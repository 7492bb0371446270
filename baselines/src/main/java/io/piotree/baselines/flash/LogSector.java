package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.Chip;
import java.nio.ByteBuffer;

/**
 * One node's log records. The sector starts with the node's id, and its records end at the first erased byte. A
 * record is a type, an int, and for some types more.
 */
final class LogSector {
    /** A key and its payload. */
    static final byte PUT = 1;

    /** A key. */
    static final byte REMOVE = 2;

    /** The node starts empty. The int is its kind. */
    static final byte CREATE = 3;

    /** The node keeps so many entries, and the rest become the ghost node whose id follows. */
    static final byte SPLIT = 4;

    /** The node starts as what a SPLIT record took from the node with this id. */
    static final byte GHOST = 5;

    static final byte[] NO_PAYLOAD = {};

    private static final int HEADER = Integer.BYTES;
    private static final int RECORD = 1 + Integer.BYTES;

    private final ByteBuffer bytes;

    LogSector(int id, int sectorBytes) {
        bytes = ByteBuffer.allocate(sectorBytes).putInt(id);
    }

    /** The least that holds any one record. */
    static int minBytes(FlashOptions options) {
        return HEADER + RECORD + Math.max(options.valueBytes(), Integer.BYTES);
    }

    /** Checks whose sector was read from the chip, and moves past the header. */
    static ByteBuffer records(int id, ByteBuffer sector) {
        if (sector.getInt() != id) {
            throw new IllegalStateException("the chip holds no log sector of node " + id + " where one was written");
        }
        return sector;
    }

    static boolean hasRecord(ByteBuffer records) {
        return records.hasRemaining() && records.get(records.position()) != Chip.ERASED;
    }

    boolean isEmpty() {
        return bytes.position() == HEADER;
    }

    boolean hasRoomFor(int payloadBytes) {
        return bytes.remaining() >= RECORD + payloadBytes;
    }

    void add(byte type, int argument, byte[] payload) {
        bytes.put(type).putInt(argument).put(payload);
    }

    void program(Chip chip, int block, int page, int offset) {
        chip.program(block, page, offset, bytes.array(), 0, bytes.position());
    }

    void clear() {
        bytes.position(HEADER);
    }
}
