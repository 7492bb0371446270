package io.piotree.storage;

import io.piotree.compress.Compression;
import io.piotree.entry.Bytes;
import io.piotree.entry.History;
import io.piotree.entry.Tag;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.DataFormatException;

/**
 * Where a value that is too long for a leaf lies. Its entry holds this in its place.
 *
 * <pre>
 * u32 first block, u32 bytes stored, u32 checksum of those; and if they are compressed, u32 length of the value
 * </pre>
 *
 * Encryption comes after those are taken, and makes a message of each {@link Span#MAX_LENGTH} on the disk.
 */
public record OutsideValue(int block, int storedLength, int checksum, int length) {
    /** Of a reference to one that is not compressed. */
    public static final int BYTES = 12;

    /** If so much of its start does not compress, the rest is not tried. */
    private static final int SAMPLE = 4 << 10;
    /** A longer one is not compressed, since that takes two more copies of it on the heap. */
    private static final int LONGEST_COMPRESSED = 8 << 20;

    /** Starts writing the value to fresh space. */
    public static OutsideValue write(
            byte[] value, boolean compress, DataFile data, Allocation space, WriteStream writes) throws IOException {
        byte[] stored = compress ? compressed(value, data) : value;
        Extent extent = space.take(blocksFor(stored.length, data));
        long position = data.positionOf(extent.block());
        if (data.encryption().isOn()) {
            for (int at = 0; at < stored.length; at += pieceLength(data), position += Span.MAX_LENGTH) {
                writes.write(
                        position,
                        data.encryption()
                                .encrypt(Arrays.copyOfRange(
                                        stored, at, Math.min(stored.length, at + pieceLength(data)))));
            }
        } else {
            writes.write(position, stored);
        }
        return new OutsideValue(extent.block(), stored.length, Bytes.checksum(stored, 0, stored.length), value.length);
    }

    /** The value itself, unless compressing it saves a block. */
    private static byte[] compressed(byte[] value, DataFile data) {
        boolean promising = value.length <= LONGEST_COMPRESSED
                && Compression.compress(value, 0, Math.min(SAMPLE, value.length)) != null;
        byte[] stored = promising ? Compression.compress(value, 0, value.length) : null;
        return stored != null && blocksFor(stored.length, data) < blocksFor(value.length, data) ? stored : value;
    }

    public static OutsideValue decode(byte[] reference, DataFile data) throws DamagedFileException {
        int untagged = reference.length - Tag.lengthOn(Kind.PUT_OUTSIDE.code(), reference.length);
        if (untagged == BYTES || untagged == BYTES + Integer.BYTES) {
            int stored = Bytes.getInt(reference, 4);
            int length = untagged == BYTES ? stored : Bytes.getInt(reference, BYTES);
            OutsideValue value =
                    new OutsideValue(Bytes.getInt(reference, 0), stored, Bytes.getInt(reference, 8), length);
            if (value.block > 0
                    && stored > 0
                    && stored <= length
                    && length <= History.LONGEST
                    && value.extent(data).end() > 0) {
                return value;
            }
        }
        throw data.damage(0, "an entry refers to an impossible value");
    }

    /** The bytes stored, of a reference that starts at this offset. */
    public static int storedLengthAt(byte[] bytes, int at) {
        return Bytes.getInt(bytes, at + Integer.BYTES);
    }

    public byte[] encode() {
        ByteBuffer reference = ByteBuffer.allocate(BYTES + (isCompressed() ? Integer.BYTES : 0));
        reference
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(block)
                .putInt(storedLength)
                .putInt(checksum);
        return (isCompressed() ? reference.putInt(length) : reference).array();
    }

    public Extent extent(DataFile data) {
        return new Extent(block, blocksFor(storedLength, data));
    }

    public byte[] read(DataReader reader) throws IOException {
        return readAll(List.of(this), reader).get(0);
    }

    /** Reads many values in shared batches. */
    public static List<byte[]> readAll(List<OutsideValue> values, DataReader reader) throws IOException {
        List<byte[]> all = new ArrayList<>();
        DataFile data = reader.data();
        try (ReadStream read = reader.stream(
                values.stream().flatMap(value -> value.piecesIn(data).stream()).toList())) {
            for (OutsideValue value : values) {
                byte[] stored = value.join(read, data);
                value.require(Bytes.checksum(stored, 0, stored.length), data);
                all.add(value.isCompressed() ? value.inflate(stored, data) : stored);
            }
        }
        return all;
    }

    /** Checks the bytes that are stored, without holding all of them. */
    public void verify(DataReader reader) throws IOException {
        List<Span> pieces = piecesIn(reader.data());
        CRC32C crc = new CRC32C();
        try (ReadStream read = reader.stream(pieces)) {
            for (int i = 0; i < pieces.size(); i++) {
                crc.update(nextPiece(read, reader.data()));
            }
        }
        require((int) crc.getValue(), reader.data());
    }

    private boolean isCompressed() {
        return storedLength < length;
    }

    private static int pieceLength(DataFile data) {
        return Span.MAX_LENGTH - data.encryption().overhead();
    }

    private static int lengthOnDisk(int stored, DataFile data) {
        return stored + data.encryption().overhead() * ((stored - 1) / pieceLength(data) + 1);
    }

    private static int blocksFor(int stored, DataFile data) {
        return data.blocksFor(lengthOnDisk(stored, data));
    }

    private List<Span> piecesIn(DataFile data) {
        return new Span(data.positionOf(block), lengthOnDisk(storedLength, data)).pieces();
    }

    private byte[] join(ReadStream pieces, DataFile data) throws IOException {
        byte[] first = nextPiece(pieces, data);
        if (first.length == storedLength) {
            return first;
        }
        ByteBuffer whole = ByteBuffer.allocate(storedLength).put(first);
        while (whole.hasRemaining()) {
            whole.put(nextPiece(pieces, data));
        }
        return whole.array();
    }

    private byte[] nextPiece(ReadStream pieces, DataFile data) throws IOException {
        byte[] piece = data.encryption().decrypt(pieces.next());
        if (piece == null) {
            throw mismatch(data);
        }
        return piece;
    }

    private byte[] inflate(byte[] stored, DataFile data) throws DamagedFileException {
        try {
            return Compression.inflate(stored);
        } catch (DataFormatException e) {
            throw data.damage(block, "a value of " + length + " bytes cannot be inflated: " + e.getMessage());
        }
    }

    private void require(int found, DataFile data) throws DamagedFileException {
        if (found != checksum) {
            throw mismatch(data);
        }
    }

    private DamagedFileException mismatch(DataFile data) {
        return data.damage(block, "a value of " + length + " bytes does not match its checksum");
    }
}
