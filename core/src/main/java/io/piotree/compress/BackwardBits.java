package io.piotree.compress;

import static io.piotree.compress.FrameDecoder.require;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;

/** An entropy-coded stream, which is read from its highest set bit down. Below its start there are zeros. */
final class BackwardBits {
    private final byte[] bytes;
    private int left;

    /** Takes all that remains. */
    BackwardBits(ByteBuffer in) throws DataFormatException {
        bytes = FrameDecoder.bytesOf(in);
        require(bytes.length > 0 && bytes[bytes.length - 1] != 0, "a stream has no end mark");
        left = Byte.SIZE * (bytes.length - 1) + log2(bytes[bytes.length - 1] & 0xff);
    }

    /** Up to 31 bits. */
    int peek(int count) {
        long window = 0;
        for (int at = (left - 1) >> 3; at >= (left - count) >> 3; at--) {
            window = window << Byte.SIZE | (at < 0 ? 0 : bytes[at] & 0xff);
        }
        return (int) ((window >>> ((left - count) & 7)) & ((1L << count) - 1));
    }

    int read(int count) {
        int bits = peek(count);
        left -= count;
        return bits;
    }

    /** Negative once more have been read than there were. */
    int left() {
        return left;
    }

    static int log2(int number) {
        return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(number);
    }
}
