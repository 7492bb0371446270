package io.piotree.slab;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A block's copy in the data file. */
public record SwappedBlock(SwapExtent extent, int offset, int length, int checksum) {
    /** A little-endian buffer, which must not be changed. */
    public ByteBuffer read() throws IOException {
        return extent.read(this);
    }

    void release() {
        extent.release();
    }
}
