package io.piotree.compress;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/**
 * Inflates one Zstandard frame that has no dictionary, as RFC 8878 defines it. It is there so that a store can be read
 * wherever it is moved to, and is written to be plain rather than fast.
 */
final class FrameDecoder {
    private static final int MAGIC = 0xfd2fb528;
    private static final int SINGLE_SEGMENT = 0x20;
    private static final int LONGEST_BLOCK = 128 << 10;

    // The types of a block, and of its literals.
    private static final int RAW = 0;
    private static final int REPEATED = 1;
    private static final int CODED = 2;

    private final byte[] out;
    private final Sequences sequences = new Sequences();
    private @Nullable Huffman huffman;
    private int written;

    private FrameDecoder(byte[] out) {
        this.out = out;
    }

    /** Returns how many bytes the frame holds. */
    static int inflate(byte[] frame, int frameLength, byte[] into) throws DataFormatException {
        try {
            return new FrameDecoder(into)
                    .frame(ByteBuffer.wrap(frame, 0, frameLength).order(ByteOrder.LITTLE_ENDIAN));
        } catch (IndexOutOfBoundsException | BufferUnderflowException e) {
            throw new DataFormatException("a length or an offset in its frame is out of bounds");
        }
    }

    private int frame(ByteBuffer in) throws DataFormatException {
        require(in.getInt() == MAGIC, "it is no Zstandard frame");
        int flags = in.get() & 0xff;
        require((flags & 3) == 0, "its frame needs a dictionary");
        int sizeBytes = flags >>> 6 == 0 ? 0 : 1 << (flags >>> 6);
        take(in, (flags & SINGLE_SEGMENT) == 0 ? 1 + sizeBytes : Math.max(1, sizeBytes));
        for (boolean last = false; !last; ) {
            int header = (int) number(in, 3);
            int size = header >>> 3;
            last = (header & 1) != 0;
            switch ((header >>> 1) & 3) {
                case RAW -> append(bytesOf(take(in, size)), 0, size);
                case REPEATED -> append(repeated(in.get(), size), 0, size);
                case CODED -> block(take(in, size));
                default -> throw new DataFormatException("a block is of no known type");
            }
        }
        return written;
    }

    private void block(ByteBuffer in) throws DataFormatException {
        byte[] literals = literals(in);
        int used = 0;
        for (sequences.start(in); sequences.next(); ) {
            append(literals, used, sequences.literals());
            used += sequences.literals();
            // A match may overlap what it writes.
            for (int left = sequences.match(); left > 0; left--, written++) {
                out[written] = out[written - sequences.offset()];
            }
        }
        append(literals, used, literals.length - used);
    }

    private byte[] literals(ByteBuffer in) throws DataFormatException {
        int first = in.get(in.position());
        int type = first & 3;
        int format = (first >>> 2) & 3;
        if (type == RAW || type == REPEATED) {
            int size = (int) (format % 2 == 0 ? number(in, 1) >>> 3 : number(in, 2 + format / 2) >>> 4);
            return type == RAW ? bytesOf(take(in, size)) : repeated(in.get(), size);
        }
        int wider = Math.max(0, format - 1);
        int bits = 10 + 4 * wider;
        long sizes = number(in, 3 + wider) >>> 4;
        ByteBuffer coded = take(in, (int) (sizes >>> bits));
        huffman = type == CODED ? Huffman.read(coded) : huffman;
        if (huffman == null) {
            throw new DataFormatException("a block reuses a code that no block has given");
        }
        byte[] literals = new byte[(int) (sizes & ((1 << bits) - 1))];
        if (format == 0) {
            huffman.decode(coded, literals, 0, literals.length);
            return literals;
        }
        ByteBuffer lengths = take(coded, 3 * Character.BYTES);
        int quarter = (literals.length + 3) / 4;
        for (int i = 0; i < 3; i++) {
            huffman.decode(take(coded, lengths.getChar()), literals, i * quarter, (i + 1) * quarter);
        }
        huffman.decode(coded, literals, 3 * quarter, literals.length);
        return literals;
    }

    private void append(byte[] bytes, int from, int length) {
        System.arraycopy(bytes, from, out, written, length);
        written += length;
    }

    private static byte[] repeated(byte value, int count) throws DataFormatException {
        require(count <= LONGEST_BLOCK, "a block is too long");
        byte[] bytes = new byte[count];
        Arrays.fill(bytes, value);
        return bytes;
    }

    static byte[] bytesOf(ByteBuffer in) {
        byte[] bytes = new byte[in.remaining()];
        in.get(bytes);
        return bytes;
    }

    /** Moves past so many bytes, and returns them. */
    static ByteBuffer take(ByteBuffer in, int length) {
        ByteBuffer taken = in.slice(in.position(), length).order(ByteOrder.LITTLE_ENDIAN);
        in.position(in.position() + length);
        return taken;
    }

    static long number(ByteBuffer in, int bytes) {
        long number = 0;
        for (int i = 0; i < bytes; i++) {
            number |= (in.get() & 0xffL) << (Byte.SIZE * i);
        }
        return number;
    }

    static void require(boolean holds, String problem) throws DataFormatException {
        if (!holds) {
            throw new DataFormatException(problem);
        }
    }
}
