package io.piotree.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.entry.Bytes;
import io.piotree.io.AlignedBuffer;
import io.piotree.io.Alignment;
import io.piotree.io.DamagedFileException;
import io.piotree.io.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The start of the data file. Only its version ever changes.
 *
 * @param blockSize what extents are measured in and aligned to
 * @param storeId random, and also in each checkpoint, so that files of different stores are not taken for one
 * @param tuning null unless the store was tuned
 */
public record DataHeader(
        int blockSize, long storeId, @Nullable Tuning tuning, boolean encrypted) {
    public static final int FORMAT_VERSION = 2;

    static final int MIN_BLOCK = 4096;
    static final int MAX_BLOCK = 64 << 10;

    /** An upgrade's copy lies within so much of the file's end, which is what format 1 keeps in reserve. */
    private static final int COPY_WITHIN = 512 << 10;

    // The magic, the version and the checksum keep these places in every format.
    private static final byte[] MAGIC = "piotree\n".getBytes(UTF_8);
    private static final int VERSION = 8;
    private static final int BLOCK_SIZE = 12;
    private static final int STORE_ID = 16;
    private static final int LEAF_SIZE = 24;
    private static final int QUEUE_BYTES = 28;
    private static final int BUDGET = 32;
    private static final int GAP = 40;
    private static final int SEGMENT_SIZE = 44;
    private static final int ENCRYPTED = 48;
    private static final int CHECKSUM = 60;
    private static final int LENGTH = 64;

    /** The block size of a store that is made on a device with this tear unit. */
    public static int blockSizeFor(int tearUnit) {
        return Math.max(MIN_BLOCK, tearUnit);
    }

    /** Starts a new data file, with room for the space map's reserve. */
    public static DataHeader create(DiskFile file, @Nullable Tuning tuning, boolean encrypted) throws IOException {
        DataHeader header = new DataHeader(
                blockSizeFor(file.tearUnit()), ThreadLocalRandom.current().nextLong() >>> 1, tuning, encrypted);
        file.grow(header.blockSize + SpaceMap.LEAST_RESERVE);
        header.writeAt(file, 0);
        return header;
    }

    /** Falls back on the copy that an upgrade makes, since a crash in that can leave garbage in block 0. */
    public static DataHeader read(DiskFile file) throws IOException {
        try {
            return readAt(file, 0);
        } catch (DamagedFileException damage) {
            long end = Alignment.down(file.size(), MIN_BLOCK);
            for (long at = end - MIN_BLOCK; at > 0 && at >= end - COPY_WITHIN - MAX_BLOCK; at -= MIN_BLOCK) {
                if (at % file.alignment() == 0 && intactFieldsAt(file, at) != null) {
                    return readAt(file, at);
                }
            }
            throw damage;
        }
    }

    /** Writes the header again unless it is intact and current. Older builds then refuse what they would misread. */
    void upgrade(DiskFile file, SpaceMap space) throws IOException {
        ByteBuffer fields = intactFieldsAt(file, 0);
        if (fields == null) {
            // The read may have erred.
            fields = intactFieldsAt(file, 0);
        }
        if (fields != null && fields.getInt(VERSION) == FORMAT_VERSION) {
            return;
        }
        // With no intact header, there is nothing to save but the copy that may have stood in for it.
        if (fields != null) {
            writeAt(file, (long) space.freeBlockAmongLast(COPY_WITHIN / blockSize) * blockSize);
            file.sync();
        }
        writeAt(file, 0);
        file.sync();
    }

    private void writeAt(DiskFile file, long position) throws IOException {
        ByteBuffer fields = ByteBuffer.allocate(LENGTH).order(ByteOrder.LITTLE_ENDIAN);
        fields.put(MAGIC).putInt(VERSION, FORMAT_VERSION).putInt(BLOCK_SIZE, blockSize);
        if (tuning != null) {
            fields.putInt(LEAF_SIZE, tuning.leafSize()).putInt(QUEUE_BYTES, tuning.queueBytes());
            fields.putLong(BUDGET, tuning.budget()).putInt(GAP, tuning.gap());
            fields.putInt(SEGMENT_SIZE, tuning.segmentSize());
        }
        fields.putInt(ENCRYPTED, encrypted ? 1 : 0);
        fields.putLong(STORE_ID, storeId).putInt(CHECKSUM, Bytes.checksum(fields.array(), 0, CHECKSUM));
        try (AlignedBuffer block = new AlignedBuffer(blockSize)) {
            block.put(0, fields.array());
            file.write(position, block, 0, blockSize);
        }
    }

    private static @Nullable ByteBuffer intactFieldsAt(DiskFile file, long position) throws IOException {
        byte[] bytes = new byte[LENGTH];
        try (AlignedBuffer block = new AlignedBuffer(Alignment.up(LENGTH, file.alignment()))) {
            file.read(position, block, 0, block.capacity());
            block.get(0, bytes);
        }
        ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        boolean intact = Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
                && fields.getInt(CHECKSUM) == Bytes.checksum(bytes, 0, CHECKSUM);
        return intact ? fields : null;
    }

    static DataHeader readAt(DiskFile file, long position) throws IOException {
        ByteBuffer fields = intactFieldsAt(file, position);
        if (fields == null) {
            throw new DamagedFileException(file.path(), 0, "it does not start with an intact piotree header");
        }
        int version = fields.getInt(VERSION);
        if (version < 1 || version > FORMAT_VERSION) {
            throw new IOException(file.path() + " has format version " + version
                    + ", and this piotree reads those up to " + FORMAT_VERSION + ": open it with a newer one");
        }
        int blockSize = fields.getInt(BLOCK_SIZE);
        if (blockSize < MIN_BLOCK || blockSize > MAX_BLOCK || Integer.bitCount(blockSize) != 1) {
            throw new DamagedFileException(file.path(), BLOCK_SIZE, "no store has blocks of " + blockSize + " bytes");
        }
        return new DataHeader(
                blockSize,
                fields.getLong(STORE_ID),
                fields.getInt(LEAF_SIZE) == 0 ? null : tuningIn(fields),
                fields.getInt(ENCRYPTED) != 0);
    }

    private static Tuning tuningIn(ByteBuffer fields) {
        return new Tuning(
                fields.getInt(LEAF_SIZE),
                fields.getInt(SEGMENT_SIZE),
                fields.getInt(QUEUE_BYTES),
                fields.getLong(BUDGET),
                fields.getInt(GAP));
    }
}
