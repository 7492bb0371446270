package io.piotree.slab;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bytes;
import io.piotree.storage.Allocation;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.WriteStream;
import java.io.IOException;
import java.util.List;

/**
 * Space of the data file that holds copies of blocks, and that no root owns. It is given back with its last block, or by
 * a crash. It belongs to the thread that changes the slabs, but for {@link #write}.
 */
public final class SwapExtent implements AutoCloseable {
    private final DataReader reader;
    private final Allocation space;
    private long position;

    /** The blocks that lie here, and one more until it is closed. */
    private int users = 1;

    public SwapExtent(DataFile data, Allocation space) {
        this.reader = DataReader.forCallers(data);
        this.space = space;
    }

    /** Blocks in memory that will no longer change, as they are to be written. */
    public static byte[] imageOf(List<? extends Block> blocks) {
        byte[] image = new byte[blocks.stream().mapToInt(Block::capacity).sum()];
        int at = 0;
        for (Block block : blocks) {
            requireNonNull(block.bytes()).get(block.offset(), image, at, block.capacity());
            at += block.capacity();
        }
        return image;
    }

    /** Once. The caller syncs. */
    public void write(byte[] image) throws IOException {
        DataFile data = reader.data();
        WriteStream writes = new WriteStream(data);
        try {
            position = data.positionOf(space.take(data.blocksFor(image.length)).block());
            writes.write(position, image);
            writes.finish();
        } finally {
            writes.abandon();
        }
    }

    /** The copy of a block that lies at this offset of the image, for the caller to swap it out to. */
    public SwappedBlock copyAt(byte[] image, int offset, int length) {
        users++;
        return new SwappedBlock(this, offset, length, Bytes.checksum(image, offset, length));
    }

    @Override
    public void close() {
        release();
    }

    DataReader reader() {
        return reader;
    }

    long position() {
        return position;
    }

    void release() {
        if (--users == 0) {
            space.close();
        }
    }
}
