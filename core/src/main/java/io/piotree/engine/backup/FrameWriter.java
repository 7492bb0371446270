package io.piotree.engine.backup;

import io.piotree.cipher.Encryption;
import io.piotree.compress.Compressor;
import java.io.IOException;
import java.util.Arrays;

/** Appends a stream of any length to a file, a {@link Frame} at a time. {@link FrameReader} reads it back. */
final class FrameWriter {
    private final OutputFile file;
    private final long id;
    private final Encryption encryption;
    private final Compressor compressor;
    private final byte[] frame = new byte[Frame.LONGEST];
    private int filled;

    FrameWriter(OutputFile file, long id, Encryption encryption, boolean compresses) {
        this.file = file;
        this.id = id;
        this.encryption = encryption;
        this.compressor = new Compressor(compresses, Runnable::run);
    }

    /** One that is not negative, seven bits a byte, lowest first. */
    FrameWriter number(long value) throws IOException {
        long rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            write((byte) (rest | 0x80));
        }
        write((byte) rest);
        return this;
    }

    /** A length, then that many bytes. */
    FrameWriter bytes(byte[] value) throws IOException {
        number(value.length).write(value, 0);
        return this;
    }

    /** The bytes from this index on. */
    void write(byte[] bytes, int from) throws IOException {
        for (int at = from; at < bytes.length; ) {
            int count = Math.min(bytes.length - at, frame.length - filled);
            System.arraycopy(bytes, at, frame, filled, count);
            filled += count;
            at += count;
            if (filled == frame.length) {
                endFrame();
            }
        }
    }

    private void write(byte one) throws IOException {
        frame[filled++] = one;
        if (filled == frame.length) {
            endFrame();
        }
    }

    /** Puts all so far in the file. */
    void endFrame() throws IOException {
        if (filled > 0) {
            byte[] bytes = Arrays.copyOf(frame, filled);
            byte[] compressed = compressor.compress(bytes);
            Frame.append(file, id, encryption, compressed == null ? bytes : compressed, compressed != null);
            filled = 0;
        }
    }
}
