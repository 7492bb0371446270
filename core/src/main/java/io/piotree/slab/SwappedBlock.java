package io.piotree.slab;

import io.piotree.entry.Bytes;
import io.piotree.io.DamagedFileException;
import io.piotree.storage.DataReader;
import io.piotree.storage.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A block's copy in the data file. */
public record SwappedBlock(SwapExtent extent, int offset, int length, int checksum) {
    /** Into a little-endian buffer of its own. */
    public ByteBuffer read() throws IOException {
        DataReader reader = extent.reader();
        Span span = new Span(extent.position() + offset, length);
        byte[] bytes = reader.read(span);
        if (Bytes.checksum(bytes, 0, length) != checksum) {
            // The read may have erred, rather than the write.
            bytes = reader.read(span);
        }
        if (Bytes.checksum(bytes, 0, length) != checksum) {
            throw new DamagedFileException(
                    reader.data().path(), span.position(), "writes kept for an old reader do not match their checksum");
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    void release() {
        extent.release();
    }
}
