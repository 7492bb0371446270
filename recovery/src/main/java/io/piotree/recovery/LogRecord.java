package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The frame round every record of both logs. Its header checks itself against the record's LSN and its span's salt,
 * so nothing left in the file by an earlier lap or an earlier open can pass for a record.
 *
 * @param unsynced how far before this record the log was known to be durable, when the record was appended
 */
record LogRecord(int type, int length, int unsynced, int bodyChecksum) {
    static final int HEADER = 16;
    static final int MAX_BODY = (1 << 28) - 1;

    /** Fills the rest of a tear unit before a sync, so that no later write touches durable bytes. */
    static final int PAD = 0;

    static final int REDO = 1;
    static final int FLUSH_START = 2;
    static final int FLUSH_UNDO = 3;
    static final int FLUSH_END = 4;
    static final int FLUSH_ABORT = 5;

    // A long write is logged in parts, which count only if the last is there.
    static final int REDO_PART = 6;
    static final int REDO_LAST_PART = 7;

    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** What a record takes beyond its body. */
    static int framing(Encryption encryption) {
        return HEADER + encryption.overhead();
    }

    /** What an encrypted body is bound to, so that it cannot be moved, or be given another type. */
    static long contextOf(int type, long lsn, long salt) {
        return (lsn << 3 | type) ^ salt;
    }

    static int checksum(byte[] bytes, int offset, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue();
    }

    void writeHeader(byte[] header, long lsn, long salt) {
        long first = (long) unsynced << 32 | (long) type << 28 | length;
        LONG.set(header, 0, first);
        LONG.set(header, 8, seal(first, bodyChecksum, lsn, salt));
    }

    /** Returns null unless this header was written at this LSN with this salt. */
    static @Nullable LogRecord readHeader(byte[] header, long lsn, long salt) {
        long first = (long) LONG.get(header, 0);
        long second = (long) LONG.get(header, 8);
        if (second != seal(first, (int) second, lsn, salt) || first < 0) {
            return null;
        }
        return new LogRecord((int) first >>> 28, (int) first & MAX_BODY, (int) (first >>> 32), (int) second);
    }

    // The check is never zero, so unwritten space is never a header.
    private static long seal(long first, int bodyChecksum, long lsn, long salt) {
        long body = Integer.toUnsignedLong(bodyChecksum);
        long check = mix(mix(mix(lsn ^ salt) ^ first) ^ body) >>> 32;
        return Math.max(1, check) << 32 | body;
    }

    // The finaliser of SplitMix64. A CRC is linear, so a salt would not hide a user's bytes that mimic a header.
    private static long mix(long value) {
        long z = (value ^ (value >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
