package io.piotree.compress;

import io.piotree.entry.Bytes;
import java.util.zip.DataFormatException;
import org.jspecify.annotations.Nullable;

/**
 * The compressed form of a segment, or of a piece of a value. Safe across threads.
 *
 * <pre>
 * a Zstandard frame, u24 length once inflated, u8 method
 * </pre>
 */
public final class Compression {
    /** No other method has been given a number. */
    private static final byte ZSTANDARD = 1;

    private static final int TRAILER = 4;
    private static final int LONGEST = (1 << 24) - 1;

    private Compression() {}

    /** Null if that saves less than an eighth, which would not repay inflating them, or if there is no native code. */
    public static byte @Nullable [] compress(byte[] bytes, int offset, int length) {
        byte[] frame = length <= LONGEST && NativeZstd.isAvailable()
                ? NativeZstd.compress(bytes, offset, length, length - length / 8 - TRAILER, TRAILER)
                : null;
        if (frame != null) {
            Bytes.putU24(frame, frame.length - TRAILER, length);
            frame[frame.length - 1] = ZSTANDARD;
        }
        return frame;
    }

    public static byte[] inflate(byte[] stored) throws DataFormatException {
        if (stored.length <= TRAILER || stored[stored.length - 1] != ZSTANDARD) {
            throw new DataFormatException("it is compressed by no known method");
        }
        int frameLength = stored.length - TRAILER;
        byte[] bytes = new byte[Bytes.getU24(stored, frameLength)];
        int length = NativeZstd.isAvailable()
                ? NativeZstd.inflate(stored, frameLength, bytes)
                : FrameDecoder.inflate(stored, frameLength, bytes);
        if (length != bytes.length) {
            throw new DataFormatException("it inflates to " + length + " bytes, not " + bytes.length);
        }
        return bytes;
    }

    /** Frees the native memory that no call is using. */
    public static void releaseIdle() {
        NativeZstd.releaseIdle();
    }
}
