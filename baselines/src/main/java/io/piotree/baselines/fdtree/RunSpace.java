package io.piotree.baselines.fdtree;

import io.piotree.baselines.page.Numbers;
import io.piotree.baselines.page.Page;
import io.piotree.baselines.page.PageFile;
import io.piotree.baselines.page.SequentialWriter;
import io.piotree.baselines.pool.BufferPool;
import io.piotree.baselines.pool.Frame;
import io.piotree.baselines.pool.InPlaceNodes;
import io.piotree.io.AlignedBuffer;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The file as the FD-tree's runs use it: chunks for merges and long scans, and a pool of pages for searches. */
final class RunSpace {
    private static final int MAX_CHUNK_BYTES = 512 << 10;

    /** A merge has a chunk of each input and one of its output, and reads through a fourth. */
    private static final int CHUNKS_IN_MEMORY = 4;

    final PageFile file;
    final int chunkPages;
    final BufferPool pool;
    private final Numbers chunks = new Numbers();
    private final AlignedBuffer readBuffer;
    private @Nullable SequentialWriter idleWriter;

    /** Takes up to an eighth of {@code memory} for its buffers. The pool has all that the head trees leave of it. */
    RunSpace(PageFile file, long memory, LongSupplier headBytes) {
        this.file = file;
        int pageSize = file.pageSize();
        chunkPages = (int) Math.max(1, Math.min(MAX_CHUNK_BYTES, memory / 8 / CHUNKS_IN_MEMORY) / pageSize);
        readBuffer = file.buffer(chunkPages);
        pool = new BufferPool(
                new InPlaceNodes(file), pageSize, 1, () -> memory - bufferBytes() - headBytes.getAsLong());
    }

    long memoryBytes() {
        return bufferBytes() + pool.bytes();
    }

    private long bufferBytes() {
        return (long) CHUNKS_IN_MEMORY * chunkPages * file.pageSize() + file.loneBufferBytes();
    }

    /** Returns the number of its first page. */
    int takeChunk() {
        return Math.multiplyExact(chunks.take(), chunkPages);
    }

    void releaseChunk(int firstPage) {
        for (int page = firstPage; page < firstPage + chunkPages; page++) {
            pool.discard(page);
        }
        chunks.release(firstPage / chunkPages);
    }

    /** A run's pages never change, so this one needs no pin. */
    Page readPooled(int page) {
        try (Frame frame = pool.acquire(page, false)) {
            return frame.page;
        }
    }

    List<Page> read(int firstPage, int count) {
        return file.read(firstPage, count, readBuffer);
    }

    /** A writer of whole chunks. Only a merge during a load of another tree needs a second. */
    SequentialWriter borrowWriter() {
        SequentialWriter writer = idleWriter == null ? new SequentialWriter(file, chunkPages) : idleWriter;
        idleWriter = null;
        return writer;
    }

    void giveBack(SequentialWriter writer) {
        writer.flush();
        idleWriter = writer;
    }
}
