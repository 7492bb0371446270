package io.piotree.slab;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bytes;
import io.piotree.io.DamagedFileException;
import io.piotree.storage.Allocation;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.Span;
import io.piotree.storage.WriteStream;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Space of the data file that holds copies of blocks, and that no root owns. It is given back with its last block, or
 * by a crash. It belongs to the thread that changes the slabs, but for its I/O.
 */
public final class SwapExtent implements AutoCloseable {
    private record Read(SwappedBlock block, ByteBuffer bytes) {}

    private final DataReader reader;
    private final Allocation space;
    private long position;

    /** The blocks that lie here, and one more until it is closed. */
    private int users = 1;

    /** Sorted keys come to one block many times in a row. */
    private volatile WeakReference<@Nullable Read> lastRead = new WeakReference<>(null);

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

    /** Takes the blocks that the image is of. Once. The caller syncs. */
    public void write(byte[] image, List<? extends Block> blocks) throws IOException {
        DataFile data = reader.data();
        int overhead = data.encryption().overhead();
        byte[] stored = new byte[image.length + overhead * blocks.size()];
        for (int i = 0, at = 0; i < blocks.size(); at += blocks.get(i++).capacity()) {
            data.encryption().encrypt(0, image, at, blocks.get(i).capacity(), stored, at + overhead * i);
        }
        WriteStream writes = new WriteStream(data);
        try {
            position = data.positionOf(space.take(data.blocksFor(stored.length)).block());
            writes.write(position, stored);
            writes.finish();
        } finally {
            writes.abandon();
        }
    }

    /**
     * The copy of the block of this index, which lies at this offset of the image, for the caller to swap it out to.
     */
    public SwappedBlock copyAt(byte[] image, int index, int offset, int length) {
        users++;
        int overhead = reader.data().encryption().overhead();
        return new SwappedBlock(
                this, offset + overhead * index, length + overhead, Bytes.checksum(image, offset, length));
    }

    @Override
    public void close() {
        release();
    }

    ByteBuffer read(SwappedBlock block) throws IOException {
        Read last = lastRead.get();
        if (last == null || !last.block().equals(block)) {
            last = new Read(block, ByteBuffer.wrap(fetch(block)).order(ByteOrder.LITTLE_ENDIAN));
            lastRead = new WeakReference<>(last);
        }
        return last.bytes();
    }

    private byte[] fetch(SwappedBlock block) throws IOException {
        Span span = new Span(position + block.offset(), block.length());
        // Twice, since the read may have erred rather than the write.
        for (int tries = 0; tries < 2; tries++) {
            byte[] bytes = reader.data().encryption().decrypt(reader.read(span));
            if (bytes != null && Bytes.checksum(bytes, 0, bytes.length) == block.checksum()) {
                return bytes;
            }
        }
        throw new DamagedFileException(
                reader.data().path(), span.position(), "writes kept for an old reader do not match their checksum");
    }

    void release() {
        if (--users == 0) {
            space.close();
        }
    }
}
