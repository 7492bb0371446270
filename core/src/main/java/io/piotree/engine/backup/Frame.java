package io.piotree.engine.backup;

import io.piotree.cipher.Encryption;
import io.piotree.compress.Compression;
import io.piotree.entry.Bytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.zip.DataFormatException;

/**
 * Some bytes of a piece or of a manifest's body, as they were read from a file.
 *
 * <pre>
 * u32 length of the rest, u32 checksum of the rest
 * encrypted if the store is: the bytes, u8 1 if those are compressed, u64 the file's id plus the frame's offset
 * </pre>
 *
 * The last field is what keeps an intact frame from passing for another.
 *
 * @param end where the next starts
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Frame(byte[] bytes, long end) {
    static final int LONGEST = 64 << 10;

    private static final int CHECKSUM = 4;
    private static final int HEADER = 8;
    private static final int TRAILER = 9;

    /** The least that one takes in a file. */
    static final int SHORTEST_STORED = HEADER + 1 + TRAILER;

    static void append(OutputFile file, long id, Encryption encryption, byte[] bytes, boolean compressed)
            throws IOException {
        byte[] plain = Arrays.copyOf(bytes, bytes.length + TRAILER);
        plain[bytes.length] = (byte) (compressed ? 1 : 0);
        Bytes.putLong(plain, bytes.length + 1, id + file.length());
        byte[] stored = encryption.encrypt(plain);
        byte[] header = new byte[HEADER];
        Bytes.putInt(header, 0, stored.length);
        Bytes.putInt(header, CHECKSUM, Bytes.checksum(stored, 0, stored.length));
        file.append(header);
        file.append(stored);
    }

    /** Reads the one at this offset, which must end by the limit. */
    static Frame read(InputFile file, long id, Encryption encryption, long offset, long limit) throws IOException {
        byte[] header = file.read(offset, HEADER);
        int length = Bytes.getInt(header, 0);
        int shortest = 1 + TRAILER + encryption.overhead();
        if (length < shortest || length >= shortest + LONGEST || length > limit - offset - HEADER) {
            throw file.damage(offset, "a frame has an impossible length");
        }
        byte[] stored = file.read(offset + HEADER, length);
        if (Bytes.checksum(stored, 0, length) != Bytes.getInt(header, CHECKSUM)) {
            throw file.damage(offset, "a frame does not match its checksum");
        }
        byte[] plain = encryption.decrypt(stored);
        if (plain == null) {
            throw file.damage(offset, "a frame is not authentic");
        } else if (Bytes.getLong(plain, plain.length - Long.BYTES) != id + offset) {
            throw file.damage(offset, "a frame belongs elsewhere");
        }
        byte[] bytes = Arrays.copyOf(plain, plain.length - TRAILER);
        try {
            bytes = plain[bytes.length] == 0 ? bytes : Compression.inflate(bytes);
        } catch (DataFormatException e) {
            throw file.damage(offset, "a frame cannot be inflated: " + e.getMessage());
        }
        if (bytes.length == 0 || bytes.length > LONGEST) {
            throw file.damage(offset, "a frame inflates to an impossible length");
        }
        return new Frame(bytes, offset + HEADER + length);
    }
}
