package io.piotree.trace.format;

import io.piotree.trace.model.ColumnType;
import io.piotree.trace.model.Kind;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The layout of a binary trace: the magic, a version byte, then chunks. A chunk is its length and its checksum, four
 * bytes each and big-endian, then whole records. A record is a tag and its fields. Numbers, and the length before each
 * string of bytes, are in Chronicle's stop-bit encoding.
 *
 * <pre>
 * 0-2  load, insert, delete   index, place, entry
 * 3    search                 index, place, prefix, rows
 * 4-5  range, rrange          index, place, from, to, rows; a bound is 1 if exclusive or else 0, then its prefix
 * 6    index                  name, number of columns, and for each: type, descending, NULLs first
 * 7    end
 * </pre>
 *
 * A place is given as the step from the one before. Keys are as {@link Keys} encodes them.
 */
final class BinaryForm {
    /** Its first byte starts no UTF-8 text. */
    static final byte[] MAGIC = {(byte) 0x89, 'P', 'I', 'O', 'T', 'R', 'C'};

    static final int VERSION = 1;
    static final int MAX_CHUNK = 64 << 10;
    static final List<Kind> KINDS = List.of(Kind.LOAD, Kind.INSERT, Kind.DELETE, Kind.SEARCH, Kind.RANGE, Kind.RRANGE);
    static final List<ColumnType> TYPES = List.of(ColumnType.values());
    static final int INDEX = 6;
    static final int END = 7;

    private BinaryForm() {}

    /** It includes the chunk's number, so that one which is lost, repeated or moved is caught. */
    static int checksum(long number, byte[] chunk, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(ByteBuffer.allocate(Long.BYTES).putLong(0, number));
        checksum.update(chunk, 0, length);
        return (int) checksum.getValue();
    }
}
